from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from legacy_currency_convert import months, sources

# Wide enough for every hyperinflation, and narrow enough that no quotient of two rates overflows.
SMALLEST_RATE, LARGEST_RATE = 1e-30, 1e30

# The months in which a fiscal year can begin, since money is kept by quarter.
YEAR_STARTS = {1: "January", 4: "April", 7: "July", 10: "October"}


class Currency(models.Model):
    code = models.CharField(
        max_length=3, primary_key=True, validators=[RegexValidator(r"\A[A-Z]{3}\Z", "Use three capital letters.")]
    )
    name = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["code"]
        verbose_name_plural = "currencies"

    def __str__(self) -> str:
        return self.code

    @staticmethod
    def standard_name(code: str) -> str:
        # Imported here, since every command loads the models.
        from pycountry import currencies

        return getattr(currencies.get(alpha_3=code), "name", "")


class MonthlyAverage(models.Model):
    currency = models.ForeignKey(Currency, models.PROTECT, related_name="rates", db_index=False)
    month = models.CharField(
        max_length=7, db_index=True, validators=[RegexValidator(months.PATTERN, "Write the month as in 2020-03.")]
    )
    source = models.CharField(
        max_length=20,
        choices=[(source.name, source.label) for source in sources.STORED],
        default=sources.AVERAGE.name,
    )
    value = models.FloatField(
        validators=[MinValueValidator(SMALLEST_RATE, "A rate must be above zero."), MaxValueValidator(LARGEST_RATE)],
        help_text="SDR per unit. For month end and the average against the dollar, US dollars per unit.",
    )
    final = models.BooleanField(default=True, help_text="The figure covers the whole month.")
    days = models.PositiveSmallIntegerField(default=0, editable=False, help_text="Days averaged, where known.")
    pinned = models.BooleanField(
        default=False, help_text="Use this rate before any other of its currency and month. Typing a value pins it."
    )
    pinned_at = models.DateTimeField(null=True, editable=False)
    # While a rate is pinned, updates and imports write here, and `final` and `days` describe this figure.
    source_value = models.FloatField(
        "the source's figure", null=True, editable=False, help_text="Unpinning restores it."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["currency", "source", "month"], name="one_rate_a_month")]
        indexes = [models.Index(fields=["pinned_at"], condition=models.Q(pinned=True), name="pinned_rates")]

    def __str__(self) -> str:
        return f"{self.currency_id} {self.month} ({self.source})"

    def clean(self) -> None:
        if months.PATTERN.match(self.month) and self.month > months.month_of(months.today()):
            raise ValidationError({"month": "That month has not begun."})
        source = sources.SOURCES.get(self.source)
        if source and source.base == self.currency_id and self.value not in (None, 1):
            raise ValidationError({"value": f"This source's rates are in {source.base}, whose own rate is always 1."})


class Revision(models.Model):
    """A single row, which describes the stored rates as a whole."""

    stamp = models.CharField(max_length=16, default="")
    newest_month = models.CharField(max_length=7, default="")
    history_fetched = models.DateField(null=True, help_text="When the SDMX API last gave every year.")


class DeflatorSeries(models.Model):
    """A single row, with the GDP deflator of the United States. Bases differ, so a series is replaced whole."""

    first_year = models.PositiveSmallIntegerField()
    indexes = models.JSONField(help_text="One for each year, from the first on.")
    origin = models.CharField(max_length=200, help_text="The file or service that gave it.")
    stored_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = "GDP deflator"
        verbose_name_plural = "GDP deflator"

    def __str__(self) -> str:
        return f"GDP deflator from {self.origin}"


class CountryEdit(models.Model):
    """What an operator has set for a country. A null leaves the built-in default, which an upgrade may change."""

    code = models.CharField(max_length=2, primary_key=True)
    currency = models.CharField(max_length=3, null=True, blank=True)
    year_start = models.PositiveSmallIntegerField(null=True, blank=True, choices=YEAR_STARTS)
    edited_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = "country's defaults"
        verbose_name_plural = "countries' defaults"

    def __str__(self) -> str:
        return self.code
