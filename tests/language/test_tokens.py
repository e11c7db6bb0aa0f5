import pytest

from loregraph.language.tokens import count_tokens

# Each text with its real length in GPT-2's tokenizer, cl100k_base, o200k_base and SmolLM2's.
# Indented code lacks the first, since only that old tokenizer charges each space.
SAMPLES = {
    "chat": (
        "I went to the market yesterday and bought some apples. They weren't as good as last year's, "
        "but the children liked them anyway. Did you ever find out what happened to the old bakery on the corner?",
        [43, 43, 41, 43],
    ),
    "prose": (
        "The committee postponed its decision until the engineers had inspected the bridge, which "
        "was built in the last "
        "century and has "
        "carried more traffic than its designers expected. Residents remain worried about the delay.",
        [37, 37, 37, 37],
    ),
    "python": (
        "def load(path: str) -> dict[str, int]:\n    with open(path) as file:\n"
        "        rows = [line.split(',') for line in file]\n"
        "    return {k: int(v) for k, v in rows if k != ''}\n",
        [50, 51, 58],
    ),
    "nested": (
        "> class Pool:\n>     def take(self):\n>         for slot in self.slots:\n>             if slot.is_free:\n"
        ">                 with slot.lock:\n>                     return slot.claim(self)\n>         return None\n",
        [45, 44, 56],
    ),
    "tabs": (
        "func (p *Pool) Take() *Slot {\n\tfor _, slot := range p.slots {\n\t\tif slot.free {\n\t\t\treturn slot\n"
        "\t\t}\n\t}\n\treturn nil\n}\n",
        [38, 38, 48],
    ),
    "blanks": ("a" + " " * 300 + "b" + "\t" * 100 + "c", [12, 12, 23]),
    "script": (
        "const xs=await Promise.all(ids.map(id=>db.getUserById(id)));if(!xs?.length){throw new HttpError(404)}",
        [41, 28, 30, 43],
    ),
    "chinese": (
        "我们决定在周五部署数据库备份系统，因为周末的访问量比较低。请确保所有测试都已经通过。",
        [90, 41, 27, 74],
    ),
    "emoji": ("🎉🚀👩\u200d👩\u200d👧\u200d👦 🇩🇪 👍🏽 ❤️ ✅ 🦀🧪", [42, 45, 30, 49]),
    "hex": ("9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08 de ad 0b 7f e4 c1", [55, 55, 55, 71]),
    "base64": ("q7Zk1xWm9PaL0vRt3YhB8sNcE5uJfD2gK6oI4yTeXw==", [40, 40, 39, 40]),
}


@pytest.mark.parametrize("name", ["chat", "prose"])
def test_english_is_within_fifteen_percent(name):
    text, counts = SAMPLES[name]
    assert 0.85 * max(counts) <= count_tokens(text) <= 1.15 * min(counts)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in ("chat", "prose")])
def test_other_text_is_never_ten_percent_under_nor_wildly_over(name):
    text, counts = SAMPLES[name]
    assert 0.9 * max(counts) <= count_tokens(text) <= 1.5 * max(counts)
