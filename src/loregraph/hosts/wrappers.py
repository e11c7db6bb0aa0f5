"""Takes out what a host, an editor or an app has added to a prompt between tags."""

import re


def without_wrappers(prompt: str, names: str) -> str:
    """`names` is a pattern for the tags' names. Tags in mid-line or in a fenced block are the person's, and stay."""
    if "</" not in prompt:
        return prompt
    fence_or_tag = re.compile(rf"(?ms)^```.*?^```|(?<!`)<({names})(?: [^<>\n]*)?>")
    kept, start, position, unclosed = [], 0, 0, set[str]()
    while found := fence_or_tag.search(prompt, position):
        position, name = found.end(), found[1]
        if name is None or name in unclosed:
            continue
        end = _end_of(name, prompt, position)
        if end is None:
            unclosed.add(name)
            continue
        before = prompt[start : found.start()]
        starts_line = not before.rpartition("\n")[2].strip()
        if starts_line or _ends_line(prompt, end):
            kept.append(before)
            start = end
        position = end
    return "".join([*kept, prompt[start:]])


def _end_of(name: str, prompt: str, start: int) -> int | None:
    """What is wrapped may itself hold such tags, in pairs or not."""
    depth, end = 1, None
    for tag in re.compile(rf"<{name}(?: [^<>\n]*)?>|</{name}>").finditer(prompt, start):
        if not tag[0].startswith("</"):
            if depth <= 0:
                break
            depth += 1
        elif depth > 0 or _ends_line(prompt, tag.end()):
            depth, end = depth - 1, tag.end()
    return end


def _ends_line(prompt: str, position: int) -> bool:
    """Whether nothing follows on the line, or another tag."""
    return bool(re.compile(r"(?m)[ \t\r]*(?:$|<)").match(prompt, position))
