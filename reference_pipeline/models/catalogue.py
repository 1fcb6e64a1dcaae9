from django.db import models


class Record(models.Model):
    """A work that can be cited. The `bibliography` core is made from these rows."""

    bibcode = models.CharField(primary_key=True, max_length=200)
    authors = models.TextField(blank=True, help_text="One a line, surname first.")
    title = models.TextField(blank=True)
    year = models.IntegerField(null=True, blank=True)
    pub = models.TextField("publication", blank=True)
    bibstem = models.TextField(blank=True)
    volume = models.TextField(blank=True)
    page = models.TextField(blank=True)
    last_page = models.TextField(blank=True)
    doi = models.TextField("DOI", blank=True)
    arxiv = models.TextField("arXiv id", blank=True)
    doctype = models.TextField("type", blank=True)
    alternates = models.TextField("alternate bibcodes", blank=True, help_text="One a line.")
    issue = models.TextField(blank=True, default="")
    pmid = models.TextField("PMID", blank=True, default="")
    isbn = models.TextField("ISBNs", blank=True, default="", help_text="Of 13 digits, one a line.")
    citations = models.IntegerField(default=0, db_default=0, help_text="The citing papers, as last counted.")

    class Meta:
        verbose_name = "catalogue record"

    def __str__(self) -> str:
        return self.bibcode


class JournalName(models.Model):
    """One way to write a journal's name."""

    key = models.CharField(max_length=200, help_text="The name as it is looked up.")
    bibstem = models.CharField(max_length=200)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "bibstem"], name="one_journal_name")]

    def __str__(self) -> str:
        return self.name
