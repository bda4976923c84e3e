from dataclasses import replace

from zhengzi_decoder.ngrams import Ngrams
from zhengzi_training.ngram_counts import recurring_ngrams


def test_only_runs_that_recur_in_distinct_sentences_are_kept():
    sentences = ["请做好准备。", "请做好准备。", "他们做好准备了", "2024年，做好😀"]
    assert set(recurring_ngrams(sentences)) == {"做好准", "好准备", "做好准备"}


def test_marks_and_sentence_ends_are_one_boundary(tmp_path):
    Ngrams(recurring_ngrams(["再见！", "好，再见"])).save(tmp_path / "ngrams")
    ngrams = Ngrams.load(tmp_path / "ngrams")
    assert set(ngrams) == {" 再见", "再见 ", " 再见 "}
    assert ngrams.count_around("", "再在", "见") == [3, 0]
    assert ngrams.count_around("OK……", "再", "见。好") == [3]


def test_evidence_reads_a_candidate_beside_its_neighbours_best(references):
    references = replace(references, ngrams=Ngrams(["好准备"]))
    lattice = {2: {"谁": -2.0, "准": -0.2, "猫": -9.0}, 3: {"被": -0.5, "备": -1.0, "猫": -2.5}}
    evidence = references.evidence("做好谁被", lattice)
    assert evidence[2].keys() == {"准"}
    right, wrong = evidence[3]["备"], evidence[3]["猫"]
    assert (right.known_ngrams, right.stray, right.unrelated) == (1, False, False)
    assert (wrong.known_ngrams, wrong.stray, wrong.unrelated) == (0, True, True)
    assert right.word_gain > 0 == wrong.word_gain


def test_a_likely_misspelling_is_suggested_only_where_the_runs_agree(references):
    assert references.suggestions("再接再励，很建康") == {3: "厉"}
    knowing = replace(references, ngrams=Ngrams(["很健康", "建康城"]))
    assert knowing.suggestions("很建康") == {1: "健"}
    assert knowing.suggestions("建康城") == {}
