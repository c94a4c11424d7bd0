"""Asks the help desk 500 made-up questions. The 15 refunds to a gift card fail."""

import random
from concurrent.futures import ThreadPoolExecutor

from graph import graph

QUESTIONS = {
    "Where is order {order}?": 250,
    "Please refund order {order}.": 110,
    "Please refund order {gift}. It was a present.": 15,
    "How long do you take to ship?": 70,
    "Can I return a sale item?": 46,
    "Do you sell spare parts?": 9,
}
chance = random.Random(7)
questions = [
    question.format(order=chance.randrange(1000, 9000), gift=chance.randrange(9000, 10_000))
    for question in chance.sample(list(QUESTIONS), 500, counts=QUESTIONS.values())
]
with ThreadPoolExecutor(4) as pool:
    for number, question in enumerate(questions):
        who = {"thread_id": f"t-{number}", "user_id": f"sample-{chance.randrange(40)}"}
        pool.submit(graph.invoke, {"messages": [("user", question)]}, {"configurable": who})
