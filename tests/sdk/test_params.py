import pytest

import upcard


def test_an_unset_parameter_is_its_default(monkeypatch):
    monkeypatch.delenv("UPCARD_PARAM_DEPTH", raising=False)
    assert upcard.param("depth", 3) == 3


@pytest.mark.parametrize(
    ("default", "text", "value"),
    [
        (3, "-7", -7),
        (3, "1e3", 1000),
        (3, "9007199254740993", 9007199254740993),
        (0.5, "2", 2.0),
        (0.5, "1e-3", 0.001),
        (0.5, "inf", float("inf")),
        (True, "False", False),
        (True, "0", False),
        (False, "on", True),
        ("safe", "all in", "all in"),
        ("safe", "007", "007"),
    ],
)
def test_a_value_has_the_type_of_its_default(monkeypatch, default, text, value):
    monkeypatch.setenv("UPCARD_PARAM_MAX_DEPTH", text)
    read = upcard.param("max_depth", default)
    assert (read, type(read)) == (value, type(default))


@pytest.mark.parametrize(
    ("default", "text", "advice"),
    [
        (3, "0.5", "write the default as 3.0"),
        (3, "deep", "Give a whole number."),
        (3, "inf", "a whole number"),
        (0.5, "nan", "Give a number."),
        (True, "maybe", "true or false"),
    ],
)
def test_a_value_of_another_type_is_refused_with_the_fix(monkeypatch, default, text, advice):
    monkeypatch.setenv("UPCARD_PARAM_DEPTH", text)
    with pytest.raises(ValueError, match=f"depth cannot be '{text}'") as refusal:
        upcard.param("depth", default)
    assert advice in str(refusal.value)


def test_a_key_or_default_that_no_value_could_reach_is_refused():
    with pytest.raises(ValueError, match="cannot be a key"):
        upcard.param("max-depth", 3)
    with pytest.raises(TypeError, match="default of depth is None"):
        upcard.param("depth", None)
