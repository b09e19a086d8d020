import pytest
import torch
import transformers
from PIL import Image

from cutline import CutlineError, evaluate
from cutline.models.emotion import EmotionClassifier
from cutline.options.general import DEFAULT_CLASSIFIER, FIRST_SIGLIP

MOODY = ["A lovely, happy dog.", "An ugly and miserable street in the rain.", "Wonderful!"]


def test_clipscore_agrees_with_transformers_own_forward_pass(photos):
    cat, coffee = photos[:2]
    results = {cat.name: "a tabby cat", coffee.name: "a cup of coffee " * 30}
    references = {cat.name: ["a bus", "a cat"], coffee.name: ["an espresso"]}
    scores = evaluate(results, references, metrics="CLIPScore,RefCLIPScore", images=cat.parent)
    model = transformers.AutoModel.from_pretrained(FIRST_SIGLIP)
    tokenizer = transformers.AutoTokenizer.from_pretrained(FIRST_SIGLIP)
    processor = transformers.SiglipImageProcessorPil.from_pretrained(FIRST_SIGLIP)
    for path in (cat, coffee):
        texts = ["A photo depicts " + text for text in (results[path.name], *references[path.name])]
        ids = tokenizer(texts, padding="max_length", truncation=True, return_tensors="pt").input_ids
        with torch.no_grad():
            out = model(input_ids=ids, **processor(Image.open(path), return_tensors="pt"))
        score = 2.5 * float(out.image_embeds[0] @ out.text_embeds[0])
        nearest = float((out.text_embeds[1:] @ out.text_embeds[0]).max())
        expected = {"CLIPScore": 100 * score, "RefCLIPScore": 200 / (1 / score + 1 / nearest)}
        assert scores.per_image[path.name] == pytest.approx(expected, abs=0.01)
    assert f"matcher:{FIRST_SIGLIP}" in scores.signature["CLIPScore"]


def test_a_missing_image_is_named(tmp_path):
    with pytest.raises(CutlineError, match=r"no file for 1 of the images scored, such as a\.jpg"):
        evaluate({"a.jpg": "a dog"}, metrics="CLIPScore", images=tmp_path)


def test_sentiment_accuracy():
    results = dict(enumerate([*MOODY, ""]))
    assert evaluate(results, metrics="Sentiment", sentiment="positive")["Sentiment"] == 50
    rows = [{"id": n, "text": MOODY[n], "sentiment": mood} for n, mood in enumerate([1, 0, 0])]
    assert evaluate(rows, metrics="Sentiment")["Sentiment"] == pytest.approx(200 / 3)
    with pytest.raises(CutlineError, match="give --sentiment"):
        evaluate(results, metrics="Sentiment")


def test_probabilities_agree_with_the_pipeline():
    classifier = EmotionClassifier(device="cpu", exact=True)
    pipeline = transformers.pipeline("text-classification", DEFAULT_CLASSIFIER, device="cpu")
    texts = [*MOODY, "a dog on a chair " * 200]
    answers = pipeline(texts, truncation=True, max_length=510)
    for row, answer in zip(classifier.probabilities(texts), answers, strict=True):
        assert row[classifier.labels.index(answer["label"])] == pytest.approx(answer["score"], 1e-4)
    assert classifier.polarity([]).shape == (0, 2)


def constant_classifier(folder, probabilities):
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_CLASSIFIER)
    config = transformers.BertConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        id2label=dict(enumerate(probabilities)),
    )
    model = transformers.BertForSequenceClassification(config).requires_grad_(False)
    model.classifier.weight.zero_()
    model.classifier.bias.copy_(torch.tensor(list(probabilities.values())).log())
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return EmotionClassifier(str(folder), "cpu", exact=True)


def test_emotions_are_summed_without_neutral(tmp_path):
    labels = {
        "Sadness": 0.05,
        "Anger": 0.1,
        "Love": 0.1,
        "Fear": 0.05,
        "Happy": 0.2,
        "Neutral": 0.5,
    }
    polarity = constant_classifier(tmp_path, labels).polarity(["anything"])
    assert polarity[0].tolist() == pytest.approx([0.6, 0.4])


def test_labels_that_say_nothing_are_refused(tmp_path):
    with pytest.raises(CutlineError, match="has LABEL_0, LABEL_1"):
        constant_classifier(tmp_path, {"LABEL_0": 0.5, "LABEL_1": 0.5})
