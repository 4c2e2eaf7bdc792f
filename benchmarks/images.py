"""Photos per CPU-second, from file to file, beside deface and presidio-image-redactor.

    python benchmarks/images.py FOLDER... --peers PYTHON

FOLDER holds JPEG photos. PYTHON has deface, onnx, onnxruntime, presidio-image-redactor and en_core_web_lg installed,
with tesseract on the PATH. It needs an environment of its own, as the peers bring another build of OpenCV. Each tool
runs in its own process, on one thread, with its defaults; loading models is not timed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Tool = Callable[[Path, Path], object]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def scrubline(settings: dict[str, object]) -> Tool:
    from scrubline import Scrubber

    scrubber = Scrubber(key=b"a key for the benchmark", settings=settings)
    scrubber.text("Loads the text models.")
    return lambda source, target: target.write_bytes(scrubber.image(source.read_bytes()).content)


def deface() -> Tool:
    import cv2
    import onnx
    import onnxruntime
    from deface.centerface import CenterFace, default_onnx_path
    from deface.deface import image_detect

    cv2.setNumThreads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # idle threads spin, which would count against the peer
    model = CenterFace(backend="onnxrt", override_execution_provider="CPUExecutionProvider")
    graph = model.dynamicize_shapes(onnx.load(default_onnx_path)).SerializeToString()
    model.sess = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda source, target: image_detect(str(source), str(target), model, 0.2, "solid", 1.3, *[False] * 4)


def presidio() -> Tool:
    import tldextract
    from PIL import Image
    from presidio_image_redactor import ImageRedactorEngine

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # or it fetches a list
    engine = ImageRedactorEngine()
    return lambda source, target: engine.redact(Image.open(source).convert("RGB")).save(target)


TOOLS: dict[str, Callable[[], Tool]] = {
    "scrubline, faces alone": lambda: scrubline({"image.text": "off", "actions.BARCODE": "keep"}),
    "scrubline, faces and codes": lambda: scrubline({"image.text": "off"}),
    "scrubline, everything": lambda: scrubline({}),
    "deface": deface,
    "presidio-image-redactor": presidio,
}


def photos_per_cpu_second(tool: Tool, photos: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "out.jpg")
        for photo in photos[:3]:
            tool(photo, target)
        start = sum(os.times()[:4])  # with child processes, such as tesseract
        for photo in photos:
            tool(photo, target)
        return len(photos) / (sum(os.times()[:4]) - start)


def in_own_process(python: str, name: str, folders: list[Path], step: int) -> float:
    command = [python, __file__, *map(str, folders), "--step", str(step), "--only", name]
    done = subprocess.run(command, env=os.environ | ONE_THREAD, stdout=subprocess.PIPE, text=True, check=True)
    return float(done.stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--step", type=int, default=1, metavar="N", help="take every Nth photo")
    parser.add_argument("--only", choices=TOOLS, help="time one tool, in this process")
    args = parser.parse_args()
    photos = [photo for folder in args.folders for photo in sorted(folder.glob("*.jpg"))][:: args.step]
    if not photos:
        parser.error("no .jpg files there")
    if args.only:
        print(photos_per_cpu_second(TOOLS[args.only](), photos))
        return
    rates = {}
    for name in TOOLS:
        python = sys.executable if name.startswith("scrubline") else args.peers
        rates[name] = in_own_process(python, name, args.folders, args.step)
        print(f"{name:28}{rates[name]:8.2f} photos per CPU-second ({len(photos)} photos)", flush=True)
    print(f"faces alone: {rates['scrubline, faces alone'] / rates['deface']:.1f} times deface")
    print(f"everything: {rates['scrubline, everything'] / rates['presidio-image-redactor']:.1f} times Presidio")


if __name__ == "__main__":
    main()
