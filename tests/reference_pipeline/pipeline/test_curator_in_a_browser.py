import csv

from django.contrib.auth.models import User

from harness.servers import wait_for
from iaticloud.models import Run
from tests.reference_pipeline.pipeline.example import CATALOGUE, CITED


def test_from_an_empty_installation_to_a_corrected_link_in_the_export(solr, here, page, tmp_path):
    User.objects.create_superuser("curator", password="a long password")
    paper = tmp_path / "paper.txt"
    paper.write_text(
        "[1] Nobody, A. 2005, Journal of Missing Papers, 3, 77\n"
        "[2] Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101\n"
        "[3] Okonkwo, A., Müller, J., & Tanaka, R. 2014, A census of fictitious white dwarfs, JInvA, 15\n"
        "[4] Dubois, E. 2019, arXiv:1911.09002\n"
    )

    def upload(rows, what, path):
        page.goto(f"{url}/admin/")
        page.click(f"text='{rows}'")
        page.click(f"text=Upload {what}")
        page.set_input_files("input[type=file]", path)
        page.click("input[value=Upload]")

    with here.web() as url, here.worker("--pool=solo", "--queues=control,work"):
        page.goto(f"{url}/admin/")
        page.fill("#id_username", "curator")
        page.fill("#id_password", "a long password")
        page.click("input[type=submit]")
        upload("Catalogue records", "a catalogue", CATALOGUE)
        wait_for(Run.objects.filter(kind="Load catalogue", state=Run.State.DONE).exists)
        upload("Reference sources", "a reference file", paper)
        assert "2 of 4 references are linked" in page.inner_text(".paper-summary")
        shown = page.inner_text("#item-2-1 .linked")
        assert "Dust lanes" in shown
        assert "page: same" in shown
        page.locator("#item-4-1").get_by_text("Remove").click()

        page.click(".breadcrumbs >> text=Home")
        page.click("text=Review queue")
        most_doubtful = page.locator(".comparison").first
        assert "Okonkwo" in most_doubtful.inner_text()
        most_doubtful.locator(".candidate", has_text="Cooling ages").get_by_text("Link to this").click()
        page.wait_for_selector(".messagelist")
        assert "Okonkwo" not in page.inner_text("#content")

        page.click(".comparison >> text=paper.txt")
        assert "changed by curator" in page.inner_text("#item-3-1")
        with page.expect_download() as download:
            page.click("text=Export the links as CSV")
        with open(download.value.path(), encoding="utf-8-sig") as exported:
            assert [row["cited"] for row in csv.DictReader(exported)] == [CITED[0], CITED[6]]
