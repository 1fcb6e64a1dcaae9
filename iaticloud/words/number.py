"""Singular and plural in English, French, Spanish and Portuguese, for words in lower case and without accents."""

import re
from typing import NamedTuple


class Ending(NamedTuple):
    """After a stem that matches `stem`, the ending `singular` becomes `plural`."""

    stem: str
    singular: str
    plural: str


# The least lengths keep short words apart: car and cares, us and uses, lui and Luis.
_ENDINGS = (
    Ending(r"(?!.[aeiour]i$).{2,}[^sxz]", "", "s"),
    # English
    Ending(r".{2,}ss|.+(x|ch|sh|zz)|.{3,}us", "", "es"),
    Ending(r".+[^aeiou]", "y", "ies"),
    Ending(r".{2,}[^aeiou]o", "", "es"),
    Ending(r".{2,}s", "is", "es"),
    Ending(r".{3,}|.*wo|", "man", "men"),
    Ending(r".*", "child", "children"),
    Ending(r".*(kni|wi)|li", "fe", "ves"),
    Ending(r".*(cal|hal|hoo|loa|scar|shel|thie|whar|wol)", "f", "ves"),
    # French
    Ending(r".+[ae]u", "", "x"),
    Ending(r".{3,}", "al", "aux"),
    # Spanish, and Portuguese in -r and -z
    Ending(r".{3,}([aeiou]l|[aeo]n|[ao]r)|.{2,}([dt]ad|[lt]ud)|.{4,}es", "", "es"),
    Ending(r".+[aeiou]", "z", "ces"),
    Ending(r".+[aeiou]z", "", "es"),
    # Portuguese
    Ending(r".{2,}", "ao", "oes"),
    Ending(r".{2,}[aeou]", "l", "is"),
    Ending(r".+[^aeiou][eiou]", "m", "ns"),
)
_IRREGULAR = [
    tuple(pair.split("/"))
    for pair in """
    person/people foot/feet tooth/teeth goose/geese mouse/mice louse/lice ox/oxen leaf/leaves bus/buses gas/gases
    bias/biases lens/lenses canvas/canvases atlas/atlases quiz/quizzes criterion/criteria phenomenon/phenomena
    datum/data curriculum/curricula bacterium/bacteria consortium/consortia symposium/symposia stratum/strata
    memorandum/memoranda addendum/addenda referendum/referenda millennium/millennia index/indices matrix/matrices
    appendix/appendices formula/formulae larva/larvae alga/algae antenna/antennae alumnus/alumni fungus/fungi
    stimulus/stimuli syllabus/syllabi nucleus/nuclei cactus/cacti radius/radii genus/genera

    travail/travaux bail/baux corail/coraux vitrail/vitraux betail/bestiaux mal/maux oeil/yeux ciel/cieux
    bijou/bijoux caillou/cailloux chou/choux genou/genoux hibou/hiboux pou/poux an/ans loi/lois roi/rois
    monsieur/messieurs madame/mesdames

    pais/paises mes/meses ley/leyes rey/reyes buey/bueyes red/redes pared/paredes mar/mares flor/flores ser/seres
    bien/bienes real/reales rol/roles jardin/jardines boletin/boletines comun/comunes club/clubes dios/dioses
    mujer/mujeres taller/talleres poder/poderes lider/lideres deber/deberes saber/saberes alquiler/alquileres
    caracter/caracteres cancer/canceres placer/placeres quehacer/quehaceres chofer/choferes crater/crateres

    lei/leis rei/reis pao/paes cao/caes alemao/alemaes capitao/capitaes guardiao/guardiaes bem/bens fim/fins
    som/sons lar/lares mulher/mulheres colher/colheres dever/deveres lazer/lazeres prazer/prazeres parecer/pareceres
    dor/dores civil/civis perfil/perfis infantil/infantis juvenil/juvenis estudantil/estudantis barril/barris
    util/uteis facil/faceis dificil/dificeis fragil/frageis fertil/ferteis textil/texteis fossil/fosseis
    """.split()
]
# Each looks like the plural of a word that means something else: new, aid, good, March, pai.
_NOT_PLURALS = frozenset(
    """
    news aids goods means customs species economics politics physics mechanics premises odds remains sales wales
    does hers ours yours theirs this thus plus always perhaps whereas besides sometimes
    alas basis bias casus cons goes sams crisis civics https iris mers sars sids unaids unops paris laos mars andes
    abus alors apres environs gens vivres deces cours concours corps dans depuis fois fonds frais jamais mais marches
    mois moins parcours pays pres poids puis sans sens sous temps tous tres vers divers univers
    ambas bens pais japones antes ademas despues entonces mientras pues tras seis lunes martes depois dois pois atras
    """.split()
)
# Where such a word is a plural after all, its singular is named here.
_IRREGULAR += [("marche", "marches"), ("premise", "premises"), ("sale", "sales")]
# Words that end like a singular, and have no plural.
_NOT_SINGULARS = frozenset(
    """
    the and for with from that are was has not german rahman
    des les une pour par sur aux del los las por que dos das
    """.split()
)


def plurals(word: str) -> list[str]:
    """Returns what the word would be in the plural, if it is a singular."""
    regular = [stem + each.plural for each in _ENDINGS for stem in _stems(word, each.stem, each.singular)]
    irregular = [plural for singular, plural in _IRREGULAR if singular == word]
    return irregular + [plural for plural in regular if _may_pair(word, plural)]


def singulars(word: str) -> list[str]:
    """Returns what the word would be in the singular, if it is a plural."""
    regular = [stem + each.singular for each in _ENDINGS for stem in _stems(word, each.stem, each.plural)]
    irregular = [singular for singular, plural in _IRREGULAR if plural == word]
    return irregular + [singular for singular in regular if _may_pair(singular, word)]


def _stems(word: str, pattern: str, ending: str) -> list[str]:
    """The word without the ending, if it has that ending after a stem of that pattern."""
    stem = word.removesuffix(ending)
    return [stem] if word.endswith(ending) and re.fullmatch(pattern, stem) else []


def _may_pair(singular: str, plural: str) -> bool:
    return singular not in _NOT_SINGULARS and plural not in _NOT_PLURALS
