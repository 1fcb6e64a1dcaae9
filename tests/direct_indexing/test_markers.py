from tests.direct_indexing.support import activity, iati, identifiers, one, totals, transaction


def marked(identifier, marker, value=1):
    return activity(identifier, marker + transaction(value))


def test_a_marker_is_searched_only_when_it_is_targeted(index):
    words = '<narrative>Drylands</narrative><narrative xml:lang="fr">Sahel</narrative>'
    index(
        {
            "p/d": iati(
                marked("NO", f'<policy-marker code="8" significance="0">{words}</policy-marker>', 100),
                marked("OWN-NO", f'<policy-marker vocabulary="99" code="A" significance="0">{words}</policy-marker>'),
                marked("YES", f'<policy-marker code="08" significance="1">{words}</policy-marker>', 7),
            )
        }
    )
    for word in ("desertification", "drylands", "sahel"):
        assert identifiers(word) == ["YES"]
    assert totals(q="desertification")["total"] == 7
    assert one("activity", "iati_identifier:NO")["policy_marker_narrative"] == ["Drylands", "Sahel"]


def test_combined_markers_are_the_standards_alone(index):
    own = '<policy-marker vocabulary="99" code="7" significance="2"/>'
    padded = '<policy-marker vocabulary="DAC" code="07" significance="2"/><policy-marker code="1"/>'
    index({"p/d": iati(marked("OWN", own), marked("BOTH", own + padded))})
    for core in ("activity", "transaction"):
        assert identifiers("policy_marker_combined:7__2", core) == ["BOTH"]
    found = one("activity", "iati_identifier:BOTH")
    assert (found["policy_marker_combined"], found["policy_marker_code"]) == (["7__2", "1__n"], ["7", "07", "1"])
