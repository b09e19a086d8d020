from dataclasses import fields

import pytest

from cutline.errors import CutlineError
from cutline.options import Options
from cutline.options.recipes import SAMPLERS, Recipe, settings_of
from cutline.options.samplers import SamplerSettings


def recipe(method, **options):
    return Options(method=method, **options).recipe(method, options.get("exact", False))


def test_every_setting_is_an_option_that_some_method_uses():
    names = {field.name for field in fields(Recipe)}
    assert names == {field.name for field in fields(SamplerSettings)}
    assert names == set().union(*map(settings_of, SAMPLERS))


def test_the_defaults_are_the_papers():
    def weights(each):
        return each.lm_temperature, each.fluency_weight, each.image_weight, each.emotion_weight

    gibbs, progressive, hmc, zerocap = map(recipe, ("gibbs", "progressive", "hmc", "zerocap"))
    assert (gibbs.candidates, gibbs.sweeps, *weights(gibbs)) == (200, 10, 0.1, 0.02, 2, 5)
    assert (progressive.candidates, *weights(progressive)) == (600, 0.2, 0.001, 15, 1)
    assert (hmc.candidates, hmc.sweeps, hmc.growth) == (200, 10, False)
    assert (zerocap.candidates, zerocap.gradient_steps, zerocap.step_size) == (512, 5, 0.3)


@pytest.mark.parametrize("method", SAMPLERS)
def test_exact_screens_nothing(method):
    assert recipe(method).screen > 0 == recipe(method, exact=True).screen


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "span"}, "polish cannot honour --order"),
        ({"method": "gibbs", "growth": False}, "gibbs cannot honour --growth"),
        ({"method": "mh", "step_size": 1}, "mh cannot honour --step-size"),
        ({"method": "zerocap", "start": "draft"}, "zerocap cannot honour --start"),
        ({"method": "gibbs", "exact": True, "screen": 8}, "--exact contradicts --screen"),
        ({"method": "hmc", "start": "draft", "growth": True}, "draft contradicts --growth"),
        ({"method": "progressive", "stage_sweeps": [1]}, "--stage-share needs one value for each"),
        ({"method": "progressive", "blur_kernel": [4, 3]}, "must be odd"),
        ({"method": "progressive", "stage_share": [0.8, 0.5]}, "must not fall"),
        ({"method": "gibbs", "prompt": "a\0b"}, "plain text"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(CutlineError, match=message):
        Options(**options)
