"""The token estimate over the count of real BPE tokenizers. Usage: tokens.py LOCOMO.json"""

import argparse
import inspect
import random
import re
import sys
from pathlib import Path

import locomo
from tokenizers import Tokenizer

from loregraph.language.tokens import count_tokens

TOKENIZERS = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct")
CHINESE = "我们决定在周五部署数据库备份系统，因为周末的访问量比较低。请确保所有测试都已经通过，并把结果写进会议记录。"


def main(path: Path) -> None:
    chance = random.Random(1)
    docs = " ".join(page.read_text() for page in sorted((Path(__file__).parent.parent / "docs").glob("*.md")))
    samples = {
        "English chat": "\n".join(message["content"] for message in next(locomo.load(path)).messages),
        "English prose": " ".join(re.findall(r"^[A-Z].*", docs, re.MULTILINE)),
        "Python": inspect.getsource(argparse),
        "Chinese": CHINESE,
        "emoji": "".join(chr(chance.randrange(0x1F300, 0x1F64F)) for _ in range(1000)),
        "hex": chance.randbytes(2000).hex(),
    }
    tokenizers = [Tokenizer.from_pretrained(name).compile() for name in TOKENIZERS]
    print(f"{'':14}", *TOKENIZERS, sep="  ")
    for name, text in samples.items():
        print(
            f"{name:14}", *(f"{count_tokens(text) / len(real.encode(text).ids):21.2f}" for real in tokenizers), sep="  "
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
