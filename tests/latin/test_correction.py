import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.latin.channel import ChannelMethod


@pytest.fixture(scope="module")
def unsupervised(model_without_terms):
    return LatinCorrector(ChannelMethod(model_without_terms))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Klebsiela pneumoniae", "Klebsiella pneumoniae"),
        ("Pseudomonas aeruginoas", "Pseudomonas aeruginosa"),
        ("Acinetobcter baumanii", "Acinetobacter baumannii"),
        ("PSEUDOMONAS AERUGINOSSA", "PSEUDOMONAS AERUGINOSA"),
        ("Escherichia colli", "Escherichia coli"),
        ("对vancomicin敏感", "对vancomycin敏感"),
        ("meropenum/ceftriaxon", "meropenem/ceftriaxone"),
        ("Amoxicilin-resistant, 500 mg", "Amoxicillin-resistant, 500 mg"),
        ("The speciman was suceptible.", "The specimen was susceptible."),
        ("severe thrombocytopeina", "severe thrombocytopenia"),
        # Each of these stands five times in the corpus.
        ("Staphylococus aureus", "Staphylococcus aureus"),
        ("Stenotrophomonas maltophila", "Stenotrophomonas maltophilia"),
    ],
)
def test_misspellings_are_fixed_with_or_without_terms(correct, unsupervised, text, expected):
    assert correct(text) == expected
    assert correct(text, using=unsupervised) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Enterococcus faecium and Enterococcus faecalis",
        "Streptococcus intermedius, Prevotella intermedia",
        "pneumonia due to Klebsiella pneumoniae",
        "ceftizoxime, cefotaxime, aspoxicillin, metacycline, prednisolone, hydroxyzine",
        "ileum, ilium, dysphasia, dysphagia, adduction, hypokalemia, microaneurysms",
        "afebrile, atraumatic, nonsusceptible, unsusceptible, nogrowth",
        "haemolysed, bacteraemia, oesophagitis, paediatric, nebulised",
        "MRSA, ESBL, VRE, CFU, MALDI-TOF, HBsAg, NAAT, CADASIL, SARS-CoV-2",
        "mecA, vanB, blaKPC-2, BRCA1, SERPINA1, Trp53, ATCC25922, J15.212",
        "5 mmol/L, 280 mosmol/kg, 3 mcmol/L, 2 ug/mL, q8h prn, 1 g ivgtt tid",
        "Staph. aureus, Pseudomonas spp., Klebsiella pneumon., vanco, cipro, suscept.",
        "https://example.org/vancomicin www.vancomicin.com vancomicin@example.org",
        r"/data/vancomicin C:\vancomicin vancomicin.csv vancomicin_mic `vancomicin`",
        "Sjögren, Ménière, Guillain-Barré, Me\u0301nie\u0300re, β-lactamase, doesn't",
        "lymphs, neut, baso, afib, Tienam, Tazocin, Sulperazon, contezolid",
        "Zhang Xiaoming, Wang Jianguo, Li Shufen, Ouyang Zhiqiang, Huaxi Hospital",
        "ACGTTGCAAGCT " + "acgt" * 20,
    ],
)
def test_right_text_is_left_alone(correct, unsupervised, text):
    assert correct(text) == text
    assert correct(text, using=unsupervised) == text


def test_a_rare_word_of_the_corpus_is_not_swapped_for_a_common_twin(correct, unsupervised):
    assert correct("motile solium chancre", using=unsupervised) == "motile solium chancre"


def test_a_term_that_the_corpus_lacks_is_offered(correct):
    assert correct("Elizabethkinga meningoseptca") == "Elizabethkingia meningoseptica"


def test_a_short_word_is_changed_only_to_complete_a_term(correct):
    assert correct("Escherichia coki") == "Escherichia coli"
    assert correct("E. coki") == "E. coli"
    assert correct("coki") == "coki"


def test_requested_terms_are_offered_and_protected(correct):
    assert correct("Wohlfahrtimonas") == "Wohlfahrtimonas"
    assert correct("Wohlfahrtimonas", "Wohlfahrtiimonas菌") == "Wohlfahrtiimonas"
    assert correct("Klebsiela", "人民检察院", "klebsiela") == "Klebsiela"


def test_an_edit_counts_code_points(corrector):
    (edit,) = corrector.edits("𠮷😀İ检出Klebsiela。")
    assert (edit.start, edit.end, edit.original, edit.reason) == (5, 14, "Klebsiela", "latin")
    assert 0.9 < edit.confidence <= 1


def test_min_confidence_filters_and_alternatives_rank_below(corrector):
    (edit,) = corrector.edits("Stranes", min_confidence=0)
    assert edit.alternatives
    for replacement, confidence in edit.alternatives:
        assert replacement.istitle()
        assert confidence <= edit.confidence
    assert corrector.edits("Stranes", min_confidence=edit.confidence + 0.001) == []


PIECES = st.sampled_from(["Klebsiela", "aureus", "vancomicin", " ", "菌", "-", ".", "\n", "'"])


@given(st.lists(PIECES | st.text(max_size=4) | st.text("abcdeis", max_size=40)).map("".join))
def test_edits_are_ordered_spans_of_any_text(corrector, text):
    done = 0
    for edit in corrector.edits(text):
        assert done <= edit.start < edit.end
        assert text[edit.start : edit.end] == edit.original != edit.replacement
        done = edit.end
