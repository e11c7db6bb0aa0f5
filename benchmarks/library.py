"""Reading documents. Usage: library.py FOLDER_OF_PDFS

The long document is those PDFs joined over and over. Each stage runs in a process of its own, without vectors.
"""

import multiprocessing
import random
import re
import resource
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

import pypdfium2 as pdfium

import loregraph


def read(name: str, path: Path, scratch: Path) -> None:
    files, start, pages = [path] if path.is_file() else sorted(path.glob("*.pdf")), time.perf_counter(), 0
    for file in files:
        with closing(pdfium.PdfDocument(file)) as pdf:
            pages += len([page.get_textpage().get_text_range() for page in pdf])
    bare = time.perf_counter() - start
    with loregraph.open(scratch / f"{name}.db", embedding_model="none") as graph:
        start = time.perf_counter()
        done = graph.library.ingest("base", path)
        seconds = time.perf_counter() - start
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)) / 1024
    speed = f"{pages / seconds:.0f} a second, in {peak:.0f} MB; PDFium alone {pages / bare:.0f}"
    print(f"{name}: {done.read} files, {pages:,} pages, {speed}")


def join(folder: Path, long: Path) -> None:
    joined, files = pdfium.PdfDocument.new(), cycle(sorted(folder.glob("*.pdf")))
    while len(joined) < 2000:
        part = pdfium.PdfDocument(next(files))
        joined.import_pages(part, range(min(len(part), 2000 - len(joined))))
    joined.save(long)


def recheck(scratch: Path) -> None:
    with loregraph.open(scratch / "long.db") as graph:
        sentences = re.findall(r"[A-Z][^.#]{30,200}\.", next(graph.nodes(["article"])).body)
    (folder := scratch / "many").mkdir()
    for number in range(1000):
        (folder / f"{number}.md").write_text(" ".join(random.Random(number).sample(sentences, 30)))
    time.sleep(2)  # a file that was touched just now is hashed, since its times cannot be trusted
    with loregraph.open(scratch / "many.db", embedding_model="none") as graph:
        for name, work in (
            ("first", lambda: graph.library.ingest("base", folder)),
            ("unchanged", lambda: graph.library.update("base")),
        ):
            start = time.perf_counter()
            work()
            print(f"1,000 Markdown files, {name}: {time.perf_counter() - start:.2f} s")


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        long = (scratch := Path(name)) / "long.pdf"
        for stage, *arguments in (
            (read, "manuals", folder, scratch),
            (join, folder, long),
            (read, "long", long, scratch),
            (recheck, scratch),
        ):
            (process := multiprocessing.get_context("spawn").Process(target=stage, args=arguments)).start()
            process.join()
            if process.exitcode:
                sys.exit(process.exitcode)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
