"""The scripted model of `sample_desk`. Its times and its counts of tokens are made up."""

import random

from tests.support.server import ModelServer, say

TOPICS = {"Where": "order", "refund": "refund"}


class SampleModel(ModelServer):
    def __init__(self):
        super().__init__()
        self.otherwise = self._reply

    def _reply(self, request):
        system, question = request["messages"][0]["content"], request["messages"][-1]["content"]
        if system.startswith("Name the topic"):
            topic = next((topic for word, topic in TOPICS.items() if word in question), "policy")
            return say(random.uniform(0.05, 0.15), topic)
        return say(random.lognormvariate(-1.6, 0.5), system.partition("\n")[2] or "Yes, of course.")

    def stream(self, out, script, request):
        for delta in out.deltas(script, len(request["messages"])):
            out.data({"model": request["model"], "choices": [{"index": 0, "delta": delta}]})
        read, written = len(str(request["messages"])) * 2, len(str(script.parts[-1]))
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        out.data({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage})
        out.wfile.write(b"data: [DONE]\n\n")
