import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from direct_indexing.reading import markup
from direct_indexing.reading.values import read_text


@pytest.mark.parametrize(
    ("published", "shown"),
    [
        ("<p>Caf&eacute; cr&egrave;me</p><p>Th&#233;</p>", "Café crème Thé"),
        ("Growers&#39; co&#xF6;ps &amp;amp; unions", "Growers' coöps & unions"),
        ("&lt;p&gt;Escaped&lt;br&gt;twice&lt;/p&gt;", "Escaped twice"),
        ("one<BR />two <br>three", "one two three"),
        ("<ul><li>seeds</li><li>tools</li></ul>", "seeds tools"),
        ('<b>W</b>ater <a href="https://example.org/?a=1&b=2">here</a>', "Water here"),
        ("<style>p {color: red}</style><!-- a > b --><o:p>Text</o:p>", "Text"),
        ("u&#776;ber", "über"),
        ("<p></p>", None),
    ],
)
def test_escaped_html_is_read_as_its_text(published, shown):
    assert read_text(published) == (shown, None)


@pytest.mark.parametrize(
    "text",
    [
        "children <5 and adults >60",
        "Hoes & rakes <for> all",
        "M&E; R&D;",
        "?a=1&copy=2",
        "if a <b and c> d",
        "<!-- open",
    ],
)
def test_text_that_only_resembles_html_stays(text):
    assert read_text(text) == (text, None)


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("Top<br/>bottom", "Top bottom"),
        ("<p>One</p><p>two <i>and</i> H<sub>2</sub>O</p>", "One two and H2O"),
        ("<item>nets</item><item>pumps</item>", "nets pumps"),
        ("whole<!-- aside -->some", "wholesome"),
    ],
)
def test_elements_part_words_unless_they_style_them(content, shown):
    assert markup.text_of(etree.fromstring(f"<narrative>{content}</narrative>")) == shown


@given(st.lists(st.text("abcé", min_size=1), min_size=1), st.sampled_from(["<br>", "</p><p>", " <b></b>", "&#32;"]))
def test_no_word_is_lost_or_glued(words, between):
    assert markup.without_html(between.join(words)).split() == words
