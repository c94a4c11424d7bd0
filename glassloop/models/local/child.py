"""The script that runs llama.cpp's server. It imports nothing of ours, so it runs wherever we are installed.

It reads its settings from standard input, answers with its address, and lives until standard input closes.
"""

import json
import os
import sys
import threading


def exit_with_parent() -> None:
    sys.stdin.read()  # The system closes the pipe however the parent ends, even by kill -9.
    os._exit(0)


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    threading.Thread(target=exit_with_parent).start()
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever llama.cpp prints belongs in the log.

    # Threads that spin for long while they wait for each other crawl once another program takes a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp  # type: ignore[import-untyped]

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.chat_template = settings["template"]
    params.n_ctx = settings["context"]
    params.n_predict = settings["reply_limit"]
    params.slot_save_path = settings["prefixes"] + os.sep
    params.api_keys = [settings["key"]]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.ui = False
    params.sampling.temp = 0  # Unless a request says otherwise. Chance makes a small model worse at tools.
    params.n_parallel = 1
    params.cache_ram_mib = 1024
    if not settings["thinks"]:
        params.default_template_kwargs = {"enable_thinking": "false"}
    # Reading uses every logical core. Writing waits on memory, so it keeps llama.cpp's one thread per physical core.
    params.cpuparams_batch.n_threads = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    params.n_gpu_layers = -1  # As many as fit, if this build of llama.cpp has found a GPU.
    if not any("GPU" in device["type"].name for device in xllamacpp.get_device_info()):
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED  # Slower on a CPU.
    if settings["guesses_ahead"]:  # Guess three tokens from the prompt, and check all four in one pass.
        params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
        params.speculative.ngram_simple.size_n = 2
        params.speculative.ngram_simple.size_m = 3

    server = xllamacpp.Server(params)
    print(server.listening_address, file=answer, flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
