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
        ("\\bibitem{r} Rao 2001, AJ, 1, 2 %DEad\n%123 citations", "Rao 2001, AJ, 1, 2", ""),
        (r"\bibitem{r} Rao 2001 \url{https://example.org/A%26A}", "Rao 2001 https://example.org/A%26A", ""),
        (r"\iffalse \bibitem{a} Gone \fi \begin{comment}\bibitem{b} Gone\end{comment} \bibitem{r} Rao", "Rao", ""),
        (r"\bibitem{r} P. Rao, \Journal{PRD}{12}{101}{2001}", "P. Rao, PRD, 12, 101, 2001", ""),
        (
            r"""\bibitem{r}\APACinsertmetastar{r}Rao, P. \APACrefYearMonthDay{2001}{}{}. \APACrefatitle{Dust}{Dust}.
            \APACjournalVolNumPages{JGR}{12}{3}{101}\PrintBackRefs{\CurrentBib}""",
            "Rao, P. 2001. Dust. JGR, 12, 3, 101",
            "",
        ),
        (r"\section*{References}\begin{itemize}\item Rao 2001, \aj, 1, 2\end{itemize}", "Rao 2001, AJ, 1, 2", ""),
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


def test_amsrefs():
    entry = r"\bib{r}{article}{author={Rao, P.}, author={Sato, K.}, date={2001-05}, journal={J}, pages={2\ndash 3}}"
    (found,) = references("paper.bbl", entry)
    assert found == Reference(found.text, "Rao, P., Sato, K.", "2001", "J", page="2")


RAO, SATO = "Rao, P. 2001, JInvA, 2, 3", "Sato, K., JInvA, in press"


@pytest.mark.parametrize(
    "body",
    [
        f"<p><b>References</b><p>Rao, P. 2001,<br>JInvA, 2, 3<p>{SATO}<h4>Cited by</h4><p>Zed, A. 2020",
        f"<h2>References</h2>{RAO}<br>{SATO}<div>© 2021 Publisher</div>",
        f"<h2>References (2)</h2><h3>Old</h3><p>{RAO}<h3>New</h3><p>{SATO}<h2>Notes</h2><ul><li>Zed, A. 2020</ul>",
        f"<h2>References</h2><p>{RAO}<p>{SATO}<h3>Similar content</h3><ul><li>Zed, A. 2020</ul>",
        f'<h2>References</h2><ol><li>{RAO}<li><a href="https://doi.org/10.5555/other">[2]</a><li>{SATO}</ol>',
        f"<h2>References</h2><pre>\n{RAO}\n{SATO}\n</pre>",
        f"<h2>References</h2><table><tr><td>[1]<td>{RAO}<tr><td>[2]<td>{SATO}</table>",
        f'<h2>References</h2><ol><li>{RAO}<ul><li><a href="a">View Article</a></ul><li>{SATO} <a href="b">CAS</a></ol>',
        f'<h2>References</h2><ul><li><span class="ltx_tag ltx_tag_bibitem">Rao (2001)</span>{RAO}<li>{SATO}</ul>',
    ],
)
def test_layouts_give_the_same_list(body):
    assert references("paper.html", f"<html><body>{body}") == [Reference(RAO), Reference(SATO)]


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
