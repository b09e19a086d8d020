import cv2
import numpy as np
import pytest
from PIL import Image

from cutline.search.sampling.blur import gaussian_blur


@pytest.mark.parametrize(("width", "sigma"), [(11, 5), (3, 0.5), (1, 1)])
@pytest.mark.parametrize("size", [(451, 300), (7, 3), (1, 9)])
def test_it_matches_opencv(photo, width, sigma, size):
    image = Image.open(photo).convert("RGB").resize(size)
    theirs = cv2.GaussianBlur(np.asarray(image, np.float32), (width, width), sigma)
    assert np.abs(np.asarray(gaussian_blur(image, width, sigma)) - theirs).max() < 0.501
