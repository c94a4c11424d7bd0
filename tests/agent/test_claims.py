"""What the lessons say of LangChain and LangGraph. When an upgrade fails one of these, correct its lesson."""

import operator
from typing import Annotated, Literal, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents import middleware as hooks
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.cache.memory import InMemoryCache
from langgraph.channels import LastValue
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, create_react_agent
from langgraph.pregel import NodeBuilder, Pregel
from langgraph.types import CachePolicy, Command, RetryPolicy, Send, interrupt

from glassloop.agent.graphs import scratch
from glassloop.config.agents import AGENTS
from tests.agent.fake import Chat, Fake, call, calls

HI = {"messages": [{"role": "user", "content": "Hi"}]}
THREAD = {"configurable": {"thread_id": "1"}}


@tool
def double(number: int) -> dict:
    """Double a number."""
    if number < 0:
        raise ToolException("Too small.")
    return {"value": 2 * number} if number else {"error": "Zero."}


def one_node(node, state=MessagesState, cache=None, **policies):
    return StateGraph(state).add_node("node", node, **policies).add_edge(START, "node").compile(cache=cache)


def steps(graph, **options):
    return [name for update in graph.stream(HI, stream_mode="updates", **options) for name in update]


class TestCreateAgent:
    def test_it_binds_on_every_call_and_runs_tools_once_for_each_call(self):
        model = Fake(calls(call("double", number=1), call("double", number=2)), "Done")
        assert steps(create_agent(model, [double])) == ["model", "tools", "tools", "model"]
        assert model.binds == 2

    def test_the_edge_back_is_conditional_for_return_direct(self):
        graph = create_agent(Fake(calls(call("double", number=1))), [double.model_copy(update={"return_direct": True})])
        assert all(edge.conditional for edge in graph.get_graph().edges if edge.source == "tools")
        assert steps(graph) == ["model", "tools"]

    def test_the_older_name_works_and_warns(self):
        with pytest.warns(DeprecationWarning, match="create_agent"):
            graph = create_react_agent(Fake("Hello"), [double])
        assert Chat(graph).ask("Hi") == "Hello"

    def test_the_recursion_limit_is_about_ten_thousand(self):
        assert create_agent(Fake("unused")).config["recursion_limit"] == pytest.approx(10_000, abs=100)

    def test_it_has_no_handle_tool_errors(self):
        with pytest.raises(TypeError, match="handle_tool_errors"):
            create_agent(Fake("unused"), handle_tool_errors=True)


class TestMiddleware:
    def test_before_hooks_run_in_order_after_hooks_in_reverse_and_wrappers_add_no_node(self):
        kinds = ["before_agent", "before_model", "after_model", "after_agent"]
        listed = [getattr(hooks, kind)(name=kind + n)(lambda state, runtime: None) for kind in kinds for n in "12"]
        for kind in ("wrap_model_call", "wrap_tool_call"):
            listed.append(getattr(hooks, kind)(name=kind)(lambda request, handler: handler(request)))
        graph = create_agent(Fake("Hello"), [double], middleware=listed)
        assert [step.partition(".")[0] for step in steps(graph)] == [
            *("before_agent1", "before_agent2", "before_model1", "before_model2", "model"),
            *("after_model2", "after_model1", "after_agent2", "after_agent1"),
        ]
        assert not [node for node in graph.nodes if "wrap" in node]

    def test_a_jump_is_ignored_unless_declared(self):
        hook = hooks.before_model(lambda state, runtime: {"jump_to": "end"})
        assert "model" in steps(create_agent(Fake("Hello"), middleware=[hook]))

    def test_a_message_that_is_only_jumped_over_reaches_the_model_next_turn(self):
        @hooks.before_model(can_jump_to=["end"])
        def naive(state, runtime):
            return {"jump_to": "end"} if state["messages"][-1].text == "secret" else None

        model = Fake("Hello")
        chat = Chat(create_agent(model, middleware=[naive]))
        chat.ask("secret"), chat.ask("Hi")
        assert [[message["content"] for message in request] for request in model.requests] == [["secret", "Hi"]]

    @pytest.mark.parametrize(("option", "requests"), [({"max_tokens": 4000}, 1), ({"trigger": ("tokens", 4000)}, 2)])
    def test_summarization_ignores_max_tokens_and_reads_only_the_last_4000(self, option, requests):
        model = Fake("Hello")
        summarize = hooks.SummarizationMiddleware(model, keep=("messages", 1), **option)
        history = [HumanMessage(f"fact{n}. " + "word " * 400) for n in range(20)]
        Chat(create_agent(model, middleware=[summarize]), history).ask("Hi")
        assert len(model.requests) == requests
        assert "fact19." in str(model.requests[0])
        assert ("fact0." in str(model.requests[0])) == (requests == 1)

    def test_approval_takes_a_dict_and_needs_a_checkpointer_to_resume(self):
        with pytest.raises(AttributeError):
            hooks.HumanInTheLoopMiddleware(["double"])
        approval = hooks.HumanInTheLoopMiddleware({"double": True})
        graph = create_agent(Fake(calls(call("double", number=1))), [double], middleware=[approval])
        with pytest.raises(RuntimeError, match="checkpointer"):
            graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}))

    def test_a_misspelt_name_turns_approval_off(self):
        approval = hooks.HumanInTheLoopMiddleware({"duoble": True})
        assert "tools" in steps(
            create_agent(Fake(calls(call("double", number=1)), "2"), [double], middleware=[approval])
        )

    def test_stock_pii_leaves_earlier_replies_and_calls(self):
        earlier = call("double", to="call@example.com")
        history = [
            HumanMessage("user@example.com"),
            calls(earlier),
            ToolMessage("result@example.com", tool_call_id=earlier["id"]),
            AIMessage("reply@example.com"),
        ]
        model = Fake("Hello")
        Chat(create_agent(model, middleware=[hooks.PIIMiddleware("email", apply_to_tool_results=True)]), history).ask(
            "Hi"
        )
        sent = str(model.requests)
        assert [who for who in ("user", "call", "result", "reply") if f"{who}@" in sent] == ["call", "result", "reply"]

    def test_a_reply_is_streamed_before_after_model_can_replace_it(self):
        hook = hooks.after_model(lambda state, _: {"messages": [AIMessage("withheld", id=state["messages"][-1].id)]})
        streamed = create_agent(Fake("secret"), middleware=[hook]).stream(HI, stream_mode="messages")
        assert next(streamed)[0].text == "secret"


class TestTools:
    def result(self, tool_call):
        return one_node(ToolNode([double])).invoke({"messages": [calls(tool_call)]})["messages"][-1]

    def test_a_plain_value_becomes_a_message_that_names_its_call(self):
        asked = call("double", number=2)
        model = Fake(calls(asked), "4")
        Chat(scratch.build(model, [double])).ask("Hi")
        assert model.requests[1][-1] == {"role": "tool", "tool_call_id": asked["id"], "content": "{'value': 4}"}

    def test_toolnode_sends_json(self):
        assert self.result(call("double", number=2)).content == '{"value": 4}'

    def test_toolnode_catches_only_bad_arguments_and_unknown_tools(self):
        assert self.result(call("double", number="two")).status == self.result(call("triple")).status == "error"
        with pytest.raises(ToolException):
            self.result(call("double", number=-1))

    def test_an_error_dict_is_a_success(self):
        assert self.result(call("double", number=0)).status == "success"

    @pytest.mark.parametrize("parse", [False, True])
    def test_args_describe_the_arguments_only_with_parse_docstring(self, parse):
        @tool(parse_docstring=parse)
        def greet(name: str):
            """Greet someone.

            Args:
                name: Who.
            """

        assert ("description" in convert_to_openai_tool(greet)["function"]["parameters"]["properties"]["name"]) == parse


class Lists(TypedDict):
    plain: list
    added: Annotated[list, operator.add]


class TestStateGraph:
    def test_a_reducer_appends_where_a_plain_channel_replaces(self):
        graph = one_node(lambda state: {"plain": [2], "added": [2]}, Lists)
        assert graph.invoke({"plain": [1], "added": [1]}) == {"plain": [2], "added": [1, 2]}

    def test_parallel_writes_need_a_reducer(self):
        graph = StateGraph(Lists).add_node("node", lambda state: {"plain": [1]})
        graph.add_conditional_edges(START, lambda state: [Send("node", {}), Send("node", {})])
        with pytest.raises(InvalidUpdateError):
            graph.compile().invoke({"plain": []})

    def test_a_command_is_drawn_only_when_its_targets_are_declared(self):
        def declared(state) -> Command[Literal["next"]]:
            return Command(goto="next")

        def drawn(router):
            graph = StateGraph(MessagesState).add_node("router", router).add_node("next", lambda state: None)
            return "next" in {edge.target for edge in graph.add_edge(START, "router").compile().get_graph().edges}

        assert drawn(declared)
        assert not drawn(lambda state: Command(goto="next"))

    @pytest.mark.parametrize(("tags", "streamed"), [([], ["math"]), (["nostream"], [])])
    def test_a_routers_reply_is_streamed_unless_tagged(self, tags, streamed):
        def router(state):
            Fake("math").invoke("Which?", {"tags": tags})

        assert [message.text for message, _ in one_node(router).stream(HI, stream_mode="messages")] == streamed

    def test_steps_inside_a_subgraph_are_streamed_only_on_request(self):
        graph = one_node(create_agent(Fake("Hello")))
        assert steps(graph) == ["node"]
        assert [name for _, update in graph.stream(HI, subgraphs=True) for name in update] == ["model", "node"]


class TestPolicies:
    def test_the_default_retry_skips_a_timeout_and_retries_a_bug(self):
        assert not RetryPolicy().retry_on(TimeoutError())
        assert RetryPolicy().retry_on(AttributeError())

    def test_a_retried_toolnode_repeats_the_siblings_and_streams_no_attempt(self):
        emails = []

        @tool
        def email():
            """Works."""
            emails.append("sent")

        @tool
        def flaky():
            """Fails twice."""
            if len(emails) < 3:
                raise ConnectionError

        graph = one_node(ToolNode([email, flaky]), retry_policy=RetryPolicy(initial_interval=0, jitter=False))
        asked = {"messages": [calls(call("email"), call("flaky"))]}
        events = list(graph.stream(asked, {"max_concurrency": 1}, stream_mode="tasks"))
        assert len(emails) == 3
        assert [event.get("error") for event in events] == [None, None]  # one start and one end

    @pytest.mark.parametrize(
        ("cache", "policy", "runs"),
        [
            (None, CachePolicy(key_func=lambda state: "same"), 2),
            (InMemoryCache, CachePolicy(), 2),
            (InMemoryCache, CachePolicy(key_func=lambda state: "same"), 1),
        ],
    )
    def test_a_hit_needs_both_a_cache_and_a_key(self, cache, policy, runs):
        model = Fake("Hello")
        graph = one_node(lambda state: {"messages": [model.invoke("Hi")]}, cache=cache and cache(), cache_policy=policy)
        graph.invoke(HI), graph.invoke(HI)
        assert len(model.requests) == runs

    def test_a_cached_message_is_not_appended_twice(self):
        policy = CachePolicy(key_func=lambda state: "same")
        chat = Chat(
            one_node(lambda _: {"messages": [Fake("Hello").invoke("Hi")]}, cache=InMemoryCache(), cache_policy=policy)
        )
        chat.ask("Hi"), chat.ask("Hi")
        assert [message.text for message in chat.state["messages"]] == ["Hi", "Hello", "Hi"]

    def test_a_message_with_the_same_id_replaces(self):
        assert [m.text for m in add_messages([AIMessage("old", id="1")], [AIMessage("new", id="1")])] == ["new"]


class TestLowestRungs:
    def test_an_entrypoint_is_drawn_as_one_node(self):
        nodes = AGENTS["functional"].load().build(Fake("unused"), []).get_graph().nodes
        assert [name for name in nodes if not name.startswith("__")] == ["react"]

    def test_a_resumed_entrypoint_starts_again_but_its_finished_tasks_do_not(self):
        ran = []

        @task
        def step():
            ran.append("task")

        @entrypoint(checkpointer=InMemorySaver())
        def flow(_):
            ran.append("body")
            step().result()
            return interrupt("Go on?")

        flow.invoke("start", THREAD)
        assert flow.invoke(Command(resume="yes"), THREAD) == "yes"
        assert ran == ["body", "task", "body"]

    def test_the_recursion_limit_does_not_count_tasks(self):
        @task
        def one():
            return 1

        @entrypoint()
        def flow(times):
            return sum(one().result() for _ in range(times))

        assert flow.invoke(20, {"recursion_limit": 3}) == 20

    @pytest.mark.parametrize("name", ["create_agent", "scratch", "functional"])
    def test_every_rung_compiles_to_pregel(self, name):
        assert isinstance(AGENTS[name].load().build(Fake("unused"), []), Pregel)

    def test_a_write_is_seen_only_in_the_next_step(self):
        def actor(trigger):
            return NodeBuilder().subscribe_to(trigger).read_from("note").do(lambda state: "note" in state)

        graph = Pregel(
            nodes={
                "writer": NodeBuilder().subscribe_only("go").write_to("note"),
                "same_step": actor("go").write_to("early"),
                "next_step": actor("early").write_to("late"),
            },
            channels={name: LastValue(object) for name in ("go", "note", "early", "late")},
            input_channels="go",
            output_channels=["early", "late"],
        )
        assert graph.invoke("now", {"max_concurrency": 1}) == {"early": False, "late": True}
