"""SmolVLM-256M-Instruct, the fastest captioner in common use, at its fastest settings.

python -m benchmarks.peer IMAGE...
"""

import sys

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

NAME = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPT = "Write a short one-sentence caption for this image."
BATCH = 16


class Peer:
    def __init__(self, dtype=torch.bfloat16):
        self.processor = AutoProcessor.from_pretrained(NAME, do_image_splitting=False)
        self.processor.tokenizer.padding_side = "left"
        self.model = AutoModelForImageTextToText.from_pretrained(NAME, dtype=dtype).eval()
        content = [{"type": "image"}, {"type": "text", "text": PROMPT}]
        self.prompt = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )

    @torch.inference_mode()
    def caption_many(self, paths):
        for start in range(0, len(paths), BATCH):
            images = [[Image.open(path).convert("RGB")] for path in paths[start : start + BATCH]]
            inputs = self.processor(
                text=[self.prompt] * len(images), images=images, padding=True, return_tensors="pt"
            ).to(self.model.dtype)
            tokens = self.model.generate(**inputs, do_sample=False, max_new_tokens=30)
            answers = tokens[:, inputs["input_ids"].shape[1] :]
            yield from map(
                str.strip, self.processor.batch_decode(answers, skip_special_tokens=True)
            )


if __name__ == "__main__":
    print(*Peer().caption_many(sys.argv[1:]), sep="\n")
