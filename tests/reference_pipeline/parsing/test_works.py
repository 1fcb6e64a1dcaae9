"""Entries that cite several works, footnotes that point back, and DOIs that a line broke."""

import pytest

from reference_pipeline.parsing.files import parse

LANE = "Frederic C. Orsolo, Ships and Shipwrights of the Paper Lagoon (Baltimore, 1973), p. 12."
OTHER = "G. Tiepolo, Storia della laguna di carta, Torino 1982."
FIRST = "K. Ek and D. Ost, Inv. Rev. D 49, 1584 (1994)"


def works(*entries):
    text = "\n".join(f"[{number}] {entry}" for number, entry in enumerate(entries, 1))
    [paper] = parse("list.txt", text.encode()).papers
    return [[work.text for work in each.works or [each.reference]] for each in paper.citations]


@pytest.mark.parametrize(
    ("rest", "second"),
    [
        ("; A. Nor, Toy Lett. 7, 11 (2018).", "A. Nor, Toy Lett. 7, 11 (2018)."),
        (". See also A. Nor, Paper Moons (Wiley, 2018).", "A. Nor, Paper Moons (Wiley, 2018)."),
        ("; J. Toy Phys. 7, 11 (2018).", "K. Ek and D. Ost, J. Toy Phys. 7, 11 (2018)."),
        ("; 51, 1874 (1995).", "K. Ek and D. Ost, Inv. Rev. D 51, 1874 (1995)."),
        ("; ibid. 15, 251", "K. Ek and D. Ost, Inv. Rev. D 15, 251"),
        (", ibid. B 15, 251 (1977)", "K. Ek and D. Ost, Inv. Rev. B 15, 251 (1977)"),
        ("; A. Nor, ibid. 15, 251 (1977)", "A. Nor, Inv. Rev. D 15, 251 (1977)"),
        ("; A. Nor, arXiv:1801.00001", "A. Nor, arXiv:1801.00001"),
    ],
)
def test_a_later_work_takes_what_it_leaves_out_from_the_one_before(rest, second):
    assert works(FIRST + rest) == [[FIRST, second]]


@pytest.mark.parametrize("form", ["(a) {}. (b) {}", "a) {}; b) {}", "For reviews, see: (a) {}; (b) {}", "{}; {}"])
def test_semicolons_between_names_do_not_part_works(form):
    both = ["Ek, K.; Ost, D. J. Toy Chem. 2010, 12, 345-350", "Nor, A.; Sel, R. Toy Lett. 2011, 3, 4"]
    assert [work.rstrip(".") for work in works(form.format(*both))[0]] == both


@pytest.mark.parametrize(
    "entry",
    [
        "Ek K, Ost D. Moons of 2009; a review. Toy Med. 2010; 12(3): 345-9; discussion 350-1. Epub 2009 Jan 5.",
        "Ek K. Moons. In: Proceedings of Toys 2010; 2010 Jun 3-5; Boston, MA. New York: ACM; 2011. p. 1-5.",
        "Ek, K. 2010, ApJ, 12, 345; arXiv:1001.0001; doi:10.5555/1",
        "Ek, K. (2010). Effects of (a) heat and (b) cold. Toy Med, 12, 345.",
        "K. Ek, Paper Moons (London, 1950; repr. New York, 1970), p. 4.",
        "K. Ek, Zh. Toy Fiz. 12, 345 (1960); English translation: Toy JETP 5, 67 (1961).",
    ],
)
def test_one_work_stays_whole(entry):
    assert works(entry) == [[entry]]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("K. Ek, doi:10.5555/1", "A. Nor, doi:10.5555/2", 2),
        ("K. Ek, Toy Lett. 7, 11 (2018), doi:10.5555/1", "A. Nor, Toy Rev. 8, 12 (2019), doi:10.5555/1", 1),
        ("K. Ek, arXiv:1801.00001", "A. Nor, arXiv:1801.00002", 2),
        ("Moons 7, 11 (2018)", "Tides 8, 12", 1),
        ("Apollo 11", "A. Nor, Paper Moons (Wiley, 2018).", 1),
        ("Frederic Orsolo, Paper Ships, Baltimore 1973", "Giulia Tiepolo, Storia di carta, Torino 1982.", 2),
        ("Frederic Orsolo, Paper Ships, Baltimore 1973", "with maps, plates, and a preface of 1982.", 1),
    ],
)
def test_each_sign_of_another_work(first, second, count):
    assert len(works(f"{first}; {second}")[0]) == count


def test_ibid_in_the_next_entry_is_the_journal():
    assert works(FIRST, "A. Nor, ibid. 15, 251 (1977).")[1] == ["A. Nor, Inv. Rev. D 15, 251 (1977)."]


@pytest.mark.parametrize(
    ("note", "full"),
    [
        ("Ibid., p. 44.", OTHER),
        ("Ibid.", OTHER),
        ("Ibid., 44-46.", OTHER),
        ("Ivi, vol. II, pp. 3-4.", OTHER),
        ("Orsolo, Ships and Shipwrights, 44.", LANE),
        ("See Orsolo, Paper Lagoon, pp. 1944-6.", LANE),
        ("Orsolo, op. cit., p. 7.", LANE),
        ("Tiepolo, Storia cit., p. 7.", OTHER),
        ("Orsolo, Galleys, p. 7.", "Orsolo, Galleys, p. 7."),
    ],
)
def test_a_footnote_stands_for_the_full_citation(note, full):
    assert works(LANE, OTHER, note)[2] == [full]


def test_short_forms_in_a_list_without_numbers_and_after_a_semicolon():
    notes = [LANE, OTHER, "Orsolo, Ships, 44.", "Tiepolo, Storia, p. 3; Orsolo, “Ships and Shipwrights,” 5-6.", "Ibid."]
    [paper] = parse("notes.txt", "\n".join(notes).encode()).papers
    assert [[work.text for work in each.works] for each in paper.citations[2:]] == [[LANE], [OTHER, LANE], [LANE]]


@pytest.mark.parametrize("name", ["Marin Orsolo", "Marin C. Orsolo", "M. Orsolo and Ada Ek", "Orsolo, M."])
@pytest.mark.parametrize("imprint", ["New York", "New York: Toy Press"])
def test_idem_takes_the_names_of_a_footnote_and_not_its_title(name, imprint):
    first = f"{name}, Wheels of the Lagoon ({imprint}, 1982), 100."
    second = "Paper Galleys (Baltimore, 1977), 5."
    assert works(first, f"Idem, {second}", "Orsolo, Wheels, 4.")[1:] == [[f"{name}, {second}"], [first]]


def test_a_short_form_that_fits_two_works_stands_for_neither():
    second = "F. C. Orsolo, Galleys of the Paper Lagoon (Baltimore, 1980)."
    assert works(LANE, second, "Orsolo, op. cit., p. 7.")[2] == ["Orsolo, op. cit., p. 7."]


def test_a_doi_is_whole_wherever_the_line_breaks_it():
    doi = "10.5555/j.toy-cell.2005.08-111_7"
    for cut in range(1, len(doi)):
        [[text]] = works(f"K. Ek (2015), https://doi.org/{doi[:cut]}\n    {doi[cut:]}.")
        assert text.endswith(f"/{doi}.")


def test_a_year_after_a_doi_is_no_part_of_it():
    assert works("K. Ek, doi:10.5555/toy.7,\n  2015.", "K. Ek, doi:10.5555/toy.7\n (2015).") == [
        ["K. Ek, doi:10.5555/toy.7, 2015."],
        ["K. Ek, doi:10.5555/toy.7 (2015)."],
    ]
