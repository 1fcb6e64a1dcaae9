import pytest

from reference_pipeline.parsing.files import parse
from reference_pipeline.reference import Reference


def references(name, text):
    return [citation.reference for paper in parse(name, text.encode()).papers for citation in paper.citations]


@pytest.mark.parametrize(
    ("item", "text", "doi"),
    [
        (
            r"""\bibitem[{{Rao} \& {Mart{\'{\i}}n}(2001{\natexlab{a}})}]{rao01}
            {Rao}, P., \& {Mart{\'{\i}}n}, J.~K. 2001{\natexlab{a}}, \apj, 12, 101, \dodoi{10.5555/a_b}""",
            "Rao, P., & Martín, J. K. 2001a, ApJ, 12, 101, doi:10.5555/a_b",
            "",
        ),
        (
            r"""\bibitem[\protect\citeauthoryear{{Rao}}{{Rao}}{2001}]{r}
            {Rao} P.,  2001, \mn@doi [\mnras] {10.5555/m.1}, \href
            {https://example.org/abs/2001} {12, 101} (\mn@eprint {arXiv} {0901.0001})""",
            "Rao P., 2001, MNRAS, 12, 101 (arXiv:0901.0001)",
            "10.5555/m.1",
        ),
        (
            r"""\bibitem [{\citenamefont {Rao}(2001)}]{r}%
            \BibitemOpen
            \bibfield  {author} {\bibinfo {author} {\bibfnamefont {P.}~\bibnamefont {Rao}},\ }\href {\doibase
            10.5555/p.2} {\bibfield  {journal} {\bibinfo  {journal} {Phys. Rev. D}\ }\textbf {\bibinfo {volume}
            {12}},\ \bibinfo {pages} {101} (\bibinfo {year} {2001})}\BibitemShut {NoStop}%""",
            "P. Rao, Phys. Rev. D 12, 101 (2001)",
            "10.5555/p.2",
        ),
        (
            "\\bibitem{r}\nP.~Rao.\n\\newblock Dust at 5\\% of $z$. % sic\n"
            "\\newblock {\\em \\jinva}, 12(3):101--118, 2001.",
            "P. Rao. Dust at 5% of z. J. Inv. Astron., 12(3):101-118, 2001.",
            "",
        ),
        (r"\reference{rao01} Rao, P. \etal\ 2001, \aap, 1, 2", "Rao, P. et al. 2001, A&A, 1, 2", ""),
        (r"\reference {Rao}, P. 2001, \aap, 1, 2", "Rao, P. 2001, A&A, 1, 2", ""),
        (r"\reference{Rao, P. 2001, {AJ}, {1}, 2}", "Rao, P. 2001, AJ, 1, 2", ""),
    ],
)
def test_bibliography_styles(item, text, doi):
    preamble = "\\begin{thebibliography}{9}\n\\newcommand{\\jinva}{J. Inv. Astron.}\\providecommand \\url [1]{#1}\n"
    content = f"{preamble}%\\bibitem{{old}} Gone 1990\n{item}\n\\end{{thebibliography}}\nAppendix"
    assert references("paper.bbl", content) == [Reference(text, doi=doi)]


def test_biblatex():
    (reference,) = references(
        "paper.bbl",
        r"""\refsection{0}\entry{rao}{article}{}
          \name{author}{2}{}{%
            {{hash=1}{%
               family={R\"{a}o}, familyi={R\bibinitperiod}, given={Priya}, giveni={P\bibinitperiod}}}%
            {{hash=2}{family={Sato}, giveni={K\bibinitperiod\bibinitdelim L\bibinitperiod}}}%
          }
          \field{journaltitle}{\apj}\field{title}{Dust {I}}\field{volume}{12}\field{year}{2001}
          \field{pages}{101\bibrangedash 118}
          \verb{doi}
          \verb 10.5555/a
          \endverb
        \endentry""",
    )
    expected = ("Räo, P., Sato, K. L.", "2001", "ApJ", "12", "", "101", "Dust I", "10.5555/a", "")
    assert reference == Reference(reference.text, *expected)


def test_a_page_gives_its_list_and_nothing_else():
    page = """<html><head><meta name="citation_doi" content="10.5555/own"><script>var year = 2001</script></head>
        <ul><li><a href="#r">References</a><li>Home</ul><h2>Introduction</h2><p>As Rao (2001) showed.
        <h2>7. References</h2><ol>
        <li>Rao, P. 2001,<br><i>JInvA</i>, 2, 3 <a href="https://doi.org/10.5555/r%2F1">CrossRef</a>
        <li><p>Sato, K., in preparation</p>
        <li><a href="/abs/2011JInvA..12..101A/abstract">Abara, N. 2011, JInvA, 12, 101</a></ol>
        <hr><p>Copyright 2020"""
    (paper,) = parse("paper.html", page.encode()).papers
    assert paper.doi == "10.5555/own"
    assert [(each.reference.text, each.reference.doi, each.bibcode) for each in paper.citations] == [
        ("Rao, P. 2001, JInvA, 2, 3", "10.5555/r/1", ""),
        ("Sato, K., in preparation", "", ""),
        ("Abara, N. 2011, JInvA, 12, 101", "", "2011JInvA..12..101A"),
    ]
