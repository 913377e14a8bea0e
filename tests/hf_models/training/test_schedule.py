import pytest

from hf_models import InputError, TaggerConfig
from hf_models.settings import check_settings
from hf_models.training.schedule import STEPS, TrainingSettings


def test_larger_corpora_get_fewer_passes_in_larger_batches():
    sizes = [20_000, 200_000, 2_000_000]
    schedules = [TrainingSettings().schedule(words, words // 20) for words in sizes]
    passes = [s.batch_words * s.steps / words for s, words in zip(schedules, sizes, strict=True)]
    assert passes[0] > passes[1] > passes[2] > 5
    assert [s.steps for s in schedules] == pytest.approx([6000, STEPS, STEPS], rel=0.01)


def test_settings_override_the_schedule():
    assert TrainingSettings(epochs=2, batch_words=50).schedule(1000, 100) == (50, 40, 5)
    assert TrainingSettings(epochs=2, batch_words=50).schedule(1000, 2) == (500, 4, 1)
    assert TrainingSettings(epochs=0.001).schedule(3, 1) == (3, 1, 1)


def test_settings_are_sorted_and_converted():
    checked = check_settings({"epochs": "2.5", "word_dim": "0"}, TaggerConfig, TrainingSettings)
    assert checked == [{"word_dim": 0}, {"epochs": 2.5}]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("hiden_size", "8", "did you mean 'hidden_size'"),
        ("vocab_size", "8", "Unknown setting"),
        ("dropout", "1", "less than 1"),
        ("char_width", "4", "is_odd"),
        ("epochs", "inf", "finite"),
        ("precision", "int4", "'auto' or 'float32'"),
    ],
)
def test_bad_settings(name, value, message):
    with pytest.raises(InputError, match=message):
        check_settings({name: value}, TaggerConfig, TrainingSettings)
