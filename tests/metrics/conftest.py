import shutil

import pytest


@pytest.fixture(scope="session")
def java():
    if not shutil.which("java"):
        pytest.skip("pycocoevalcap, the oracle, needs Java")


@pytest.fixture(scope="session")
def oracle_tokens(java):
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    def tokenize(captions):
        # The oracle takes a carriage return for the start of the next caption.
        rows = [{"caption": text.replace("\r", " ")} for text in captions]
        return PTBTokenizer().tokenize({0: rows})[0]

    return tokenize
