import pytest

from .calls import output_of

CASES = 3000


@pytest.mark.parametrize("kind", ["trees", "models"])
def test_damage_gives_an_answer_or_a_refusal(kind):
    accepted = int(output_of(f"from tests.embedding.fuzzing import main; main({kind!r}, {CASES})"))
    assert 0.1 < accepted / CASES < 0.9  # both the checks and the code behind them were reached
