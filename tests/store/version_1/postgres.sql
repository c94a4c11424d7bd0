--
-- PostgreSQL database dump
--

\restrict VuAWPrWFyJxXzd0lVJeOtjdQlc1wTpii03lTHSm4uSH22cZqhCfx4SApdS0nLcR

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: checkpoint_blobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.checkpoint_blobs (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea
);


--
-- Name: checkpoint_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.checkpoint_migrations (
    v integer NOT NULL
);


--
-- Name: checkpoint_writes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.checkpoint_writes (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text,
    blob bytea NOT NULL,
    task_path text DEFAULT ''::text NOT NULL
);


--
-- Name: checkpoints; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.checkpoints (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL
);


--
-- Name: commands; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.commands (
    conversation text NOT NULL,
    id text NOT NULL,
    turn integer NOT NULL,
    body text NOT NULL
);


--
-- Name: conversations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.conversations (
    key text NOT NULL,
    owner text NOT NULL,
    id text NOT NULL,
    title text NOT NULL,
    updated double precision NOT NULL,
    parent text NOT NULL,
    parent_turn integer NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    conversation text NOT NULL,
    turn integer NOT NULL,
    seq integer NOT NULL,
    kind text NOT NULL,
    body text NOT NULL
);


--
-- Name: glassloop; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.glassloop (
    version integer
);


--
-- Name: locks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.locks (
    key text NOT NULL,
    holder integer NOT NULL
);


--
-- Name: starts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.starts (
    owner text NOT NULL,
    id text NOT NULL,
    at double precision NOT NULL
);


--
-- Data for Name: checkpoint_blobs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.checkpoint_blobs VALUES ('f202531527674c9d3f6d4ff8e1902d52-0', '', 'messages', '00000000000000000000000000000003.0.768576509724915', 'msgpack', '\x92c7b70594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74b141736b2053616d20746f206c756e63682eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9206439336461326439383865303437383362303261656666626638666265306335b36d6f64656c5f76616c69646174655f6a736f6ec8020e0594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746185ae6d6f64656c5f70726f7669646572a66f70656e6169ad66696e6973685f726561736f6eaa746f6f6c5f63616c6c73b86e6f726d616c697a65645f66696e6973685f726561736f6ea9746f6f6c5f63616c6caa6d6f64656c5f6e616d65a87363726970746564a66f726967696eb23132372e302e302e31207363726970746564a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623633342d306637612d373065622d383630382d3530343237303836336535612d30aa746f6f6c5f63616c6c739184a46e616d65aa73656e645f656d61696ca46172677383a2746faf73616d406578616d706c652e6f7267a77375626a656374a54c756e6368a4626f6479a84174206e6f6f6e3fa26964a463325f30a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d6574616461746185ac696e7075745f746f6b656e730aad6f75747075745f746f6b656e7305ac746f74616c5f746f6b656e730fb3696e7075745f746f6b656e5f64657461696c7380b46f75747075745f746f6b656e5f64657461696c7380b36d6f64656c5f76616c69646174655f6a736f6e');


--
-- Data for Name: checkpoint_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.checkpoint_migrations VALUES (0);
INSERT INTO public.checkpoint_migrations VALUES (1);
INSERT INTO public.checkpoint_migrations VALUES (2);
INSERT INTO public.checkpoint_migrations VALUES (3);
INSERT INTO public.checkpoint_migrations VALUES (4);
INSERT INTO public.checkpoint_migrations VALUES (5);
INSERT INTO public.checkpoint_migrations VALUES (6);
INSERT INTO public.checkpoint_migrations VALUES (7);
INSERT INTO public.checkpoint_migrations VALUES (8);
INSERT INTO public.checkpoint_migrations VALUES (9);


--
-- Data for Name: checkpoint_writes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.checkpoint_writes VALUES ('f202531527674c9d3f6d4ff8e1902d52-0', '', '1f201bf6-5248-6f22-8001-4496e2b92787', 'e50b49bd-2c97-ad60-b13e-945c9353e489', -3, '__interrupt__', 'msgpack', '\x91c801870293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c756582af616374696f6e5f72657175657374739183a46e616d65aa73656e645f656d61696ca46172677383a2746faf73616d406578616d706c652e6f7267a77375626a656374a54c756e6368a4626f6479a84174206e6f6f6e3fab6465736372697074696f6ed97a546f6f6c20657865637574696f6e20726571756972657320617070726f76616c0a0a546f6f6c3a2073656e645f656d61696c0a417267733a207b27746f273a202773616d406578616d706c652e6f7267272c20277375626a656374273a20274c756e6368272c2027626f6479273a20274174206e6f6f6e3f277dae7265766965775f636f6e666967739182ab616374696f6e5f6e616d65aa73656e645f656d61696cb1616c6c6f7765645f6465636973696f6e7393a7617070726f7665a465646974a672656a656374a26964d9203862653439636338653533343865643631386463393035346230663037666631af726573706f6e73655f736368656d61c0', '');


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.checkpoints VALUES ('f202531527674c9d3f6d4ff8e1902d52-0', '', '1f201bf6-5248-6f22-8001-4496e2b92787', NULL, NULL, '{"v": 4, "id": "1f201bf6-5248-6f22-8001-4496e2b92787", "ts": "2026-12-27T06:33:14.924274+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.0.31114909520212"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.025867108355186685"}}, "channel_values": {"branch:to:HumanInTheLoopMiddleware.after_model": null}, "channel_versions": {"messages": "00000000000000000000000000000003.0.768576509724915", "__start__": "00000000000000000000000000000002.0.31114909520212", "branch:to:model": "00000000000000000000000000000003.0.768576509724915", "branch:to:HumanInTheLoopMiddleware.after_model": "00000000000000000000000000000003.0.768576509724915"}, "updated_channels": ["branch:to:HumanInTheLoopMiddleware.after_model", "messages"]}', '{"step": 1, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');


--
-- Data for Name: commands; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: conversations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.conversations VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', '', 'sums', 'What is 6 * 7?', 1798353180.9124947, '', 0);
INSERT INTO public.conversations VALUES ('926496591122b894ac1034ebef03c109', '', 'refused', 'Hello', 1798353187.6064744, '', 0);
INSERT INTO public.conversations VALUES ('f202531527674c9d3f6d4ff8e1902d52', '', 'mail', 'Ask Sam to lunch.', 1798353194.8052475, '', 0);
INSERT INTO public.conversations VALUES ('7b20aa1451cfa949a84e10cabf0b2046', '', 'shop', 'tea', 1798353205.160515, '', 0);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 0, 'turn_started', '{"at":1798353173.2021,"kind":"turn_started","question":"What is 6 * 7?","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 1, 'state_changed', '{"at":1798353173.2027,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"What is 6 * 7?\",\"id\":\"3fc2f8d30f844c5f85ffabdee505b1d5\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 2, 'graph_built', '{"at":1798353173.2127,"kind":"graph_built","shape":{"nodes":["__start__","agent","tools","__end__"],"edges":[{"source":"__start__","target":"agent","conditional":false,"label":""},{"source":"tools","target":"agent","conditional":false,"label":""},{"source":"agent","target":"tools","conditional":true,"label":"should_continue"},{"source":"agent","target":"__end__","conditional":true,"label":"should_continue"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 3, 'state_changed', '{"at":1798353173.2327,"kind":"state_changed","delta":[[0,1]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 4, 'step_started', '{"at":1798353173.2338,"kind":"step_started","step":"1a77be9b-c543-b35e-7f40-6730b3304bbb","node":"agent","parent":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 5, 'model_started', '{"at":1798353173.2367,"kind":"model_started","call":"17197c9a52cb","step":"1a77be9b-c543-b35e-7f40-6730b3304bbb","hidden":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 6, 'request_sent', '{"at":1798353173.2565,"kind":"request_sent","call":"17197c9a52cb","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"What is 6 * 7?\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}",",{\"type\":\"function\",\"function\":{\"name\":\"send_email\",\"description\":\"Send an email.\",\"parameters\":{\"properties\":{\"to\":{\"description\":\"The recipient''s email address.\",\"type\":\"string\"},\"subject\":{\"description\":\"The subject line.\",\"type\":\"string\"},\"body\":{\"description\":\"The message.\",\"type\":\"string\"}},\"required\":[\"to\",\"subject\",\"body\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 7, 'model_replied', '{"at":1798353173.2863,"kind":"model_replied","call":"17197c9a52cb","message":{"content":"","id":"lc_run--01a2b633-baf4-706c-b8a2-17197c9a52cb-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1 scripted"},"tool_calls":[{"name":"calculator","args":{"expression":"6 * 7"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798353173.2815}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 8, 'routed', '{"at":1798353173.3015,"kind":"routed","step":"1a77be9b-c543-b35e-7f40-6730b3304bbb","router":"should_continue","returned":["tools"]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 9, 'step_finished', '{"at":1798353173.3036,"kind":"step_finished","step":"1a77be9b-c543-b35e-7f40-6730b3304bbb","status":"done","writes":{"messages":[{"content":"","id":"lc_run--01a2b633-baf4-706c-b8a2-17197c9a52cb-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1 scripted"},"tool_calls":[{"name":"calculator","args":{"expression":"6 * 7"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 10, 'state_changed', '{"at":1798353173.3053,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"\",\"id\":\"lc_run--01a2b633-baf4-706c-b8a2-17197c9a52cb-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"tool_calls\",\"normalized_finish_reason\":\"tool_call\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1 scripted\"},\"tool_calls\":[{\"name\":\"calculator\",\"args\":{\"expression\":\"6 * 7\"},\"id\":\"c2_0\",\"type\":\"tool_call\"}],\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 11, 'step_started', '{"at":1798353173.3056,"kind":"step_started","step":"bbc1cb25-fceb-4128-96c2-3e9991f073f4","node":"tools","parent":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 12, 'tool_started', '{"at":1798353173.3086,"kind":"tool_started","call":"c2_0","step":"bbc1cb25-fceb-4128-96c2-3e9991f073f4","name":"calculator","args":{"expression":"6 * 7"}}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 13, 'tool_finished', '{"at":1798353173.3179,"kind":"tool_finished","call":"c2_0","message":{"content":"42","id":"2ac50f04c53a4390a4def36f97eeb8e6","name":"calculator","status":"success","tool_call_id":"c2_0","type":"tool"},"cut_from":0,"replayed":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 14, 'step_finished', '{"at":1798353173.3193,"kind":"step_finished","step":"bbc1cb25-fceb-4128-96c2-3e9991f073f4","status":"done","writes":{"messages":[{"content":"42","id":"2ac50f04c53a4390a4def36f97eeb8e6","name":"calculator","status":"success","tool_call_id":"c2_0","type":"tool"}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 15, 'state_changed', '{"at":1798353173.3207,"kind":"state_changed","delta":[[0,2],"[\"messages\",{\"content\":\"42\",\"id\":\"2ac50f04c53a4390a4def36f97eeb8e6\",\"name\":\"calculator\",\"status\":\"success\",\"tool_call_id\":\"c2_0\",\"type\":\"tool\"}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 16, 'step_started', '{"at":1798353173.3209,"kind":"step_started","step":"61139ddd-c2e0-5521-77eb-a576c129db07","node":"agent","parent":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 17, 'model_started', '{"at":1798353173.3284,"kind":"model_started","call":"227f851312b5","step":"61139ddd-c2e0-5521-77eb-a576c129db07","hidden":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 18, 'request_sent', '{"at":1798353173.331,"kind":"request_sent","call":"227f851312b5","delta":[[0,2],",{\"content\":null,\"role\":\"assistant\",\"tool_calls\":[{\"type\":\"function\",\"id\":\"c2_0\",\"function\":{\"name\":\"calculator\",\"arguments\":\"{\\\"expression\\\": \\\"6 * 7\\\"}\"}}]}",",{\"content\":\"42\",\"role\":\"tool\",\"tool_call_id\":\"c2_0\"}",[2,4]],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 19, 'model_replied', '{"at":1798353173.3414,"kind":"model_replied","call":"227f851312b5","message":{"content":"It is 42.","id":"lc_run--01a2b633-bb50-70a2-a352-227f851312b5-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798353173.3395}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 20, 'routed', '{"at":1798353173.3423,"kind":"routed","step":"61139ddd-c2e0-5521-77eb-a576c129db07","router":"should_continue","returned":["__end__"]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 21, 'step_finished', '{"at":1798353173.343,"kind":"step_finished","step":"61139ddd-c2e0-5521-77eb-a576c129db07","status":"done","writes":{"messages":[{"content":"It is 42.","id":"lc_run--01a2b633-bb50-70a2-a352-227f851312b5-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 22, 'state_changed', '{"at":1798353173.3478,"kind":"state_changed","delta":[[0,3],"[\"messages\",{\"content\":\"It is 42.\",\"id\":\"lc_run--01a2b633-bb50-70a2-a352-227f851312b5-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 0, 23, 'turn_ended', '{"at":1798353173.3491,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 0, 'turn_started', '{"at":1798353180.9109,"kind":"turn_started","question":"Sum this up: The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. ","setup":{"agent":"create_agent","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 1, 'state_changed', '{"at":1798353180.9123,"kind":"state_changed","delta":[[0,4],"[\"messages\",{\"content\":\"Sum this up: The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. \",\"id\":\"fa13e16913804e53bc75cfe2944ee062\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 2, 'graph_built', '{"at":1798353180.9216,"kind":"graph_built","shape":{"nodes":["__start__","model","tools","__end__"],"edges":[{"source":"__start__","target":"model","conditional":false,"label":""},{"source":"tools","target":"model","conditional":true,"label":"tools_to_model"},{"source":"model","target":"tools","conditional":true,"label":"model_to_tools"},{"source":"model","target":"__end__","conditional":true,"label":"model_to_tools"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 3, 'state_changed', '{"at":1798353180.9665,"kind":"state_changed","delta":[[0,5]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 4, 'step_started', '{"at":1798353180.9708,"kind":"step_started","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","node":"model","parent":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 5, 'model_started', '{"at":1798353180.9804,"kind":"model_started","call":"b0255fe81559","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","hidden":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 6, 'request_sent', '{"at":1798353181.0172,"kind":"request_sent","call":"b0255fe81559","delta":[[0,4],",{\"content\":\"It is 42.\",\"role\":\"assistant\"}",",{\"content\":\"Sum this up: The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. The tide comes in and the tide goes out. \",\"role\":\"user\"}",[4,6]],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 7, 'model_replied', '{"at":1798353181.0457,"kind":"model_replied","call":"b0255fe81559","message":{"content":"A long poem about the sea.","id":"lc_run--01a2b633-d932-71c0-b00d-b0255fe81559-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798353181.0418}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 8, 'routed', '{"at":1798353181.048,"kind":"routed","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","router":"model_to_tools","returned":["__end__"]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 9, 'step_finished', '{"at":1798353181.0498,"kind":"step_finished","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","status":"done","writes":{"messages":[{"content":"A long poem about the sea.","id":"lc_run--01a2b633-d932-71c0-b00d-b0255fe81559-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 10, 'state_changed', '{"at":1798353181.0517,"kind":"state_changed","delta":[[0,5],"[\"messages\",{\"content\":\"A long poem about the sea.\",\"id\":\"lc_run--01a2b633-d932-71c0-b00d-b0255fe81559-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 11, 'turn_ended', '{"at":1798353181.0527,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 0, 'turn_started', '{"at":1798353187.6056,"kind":"turn_started","question":"Hello","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 1, 'state_changed', '{"at":1798353187.6064,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Hello\",\"id\":\"35b19c7ee14a4361a321b99b6847501e\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 2, 'graph_built', '{"at":1798353187.6174,"kind":"graph_built","shape":{"nodes":["__start__","agent","tools","__end__"],"edges":[{"source":"__start__","target":"agent","conditional":false,"label":""},{"source":"tools","target":"agent","conditional":false,"label":""},{"source":"agent","target":"tools","conditional":true,"label":"should_continue"},{"source":"agent","target":"__end__","conditional":true,"label":"should_continue"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 3, 'state_changed', '{"at":1798353187.6376,"kind":"state_changed","delta":[[0,1]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 4, 'step_started', '{"at":1798353187.6387,"kind":"step_started","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","node":"agent","parent":""}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 5, 'model_started', '{"at":1798353187.6446,"kind":"model_started","call":"c08603f0f44e","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","hidden":false}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 6, 'request_sent', '{"at":1798353187.6702,"kind":"request_sent","call":"c08603f0f44e","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Hello\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}",",{\"type\":\"function\",\"function\":{\"name\":\"send_email\",\"description\":\"Send an email.\",\"parameters\":{\"properties\":{\"to\":{\"description\":\"The recipient''s email address.\",\"type\":\"string\"},\"subject\":{\"description\":\"The subject line.\",\"type\":\"string\"},\"body\":{\"description\":\"The message.\",\"type\":\"string\"}},\"required\":[\"to\",\"subject\",\"body\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 7, 'model_cut_off', '{"at":1798353187.6824,"kind":"model_cut_off","call":"c08603f0f44e","reason":"The key for openai:scripted is missing or was refused. Set OPENAI_API_KEY, or type one in the sidebar.","text":"","reasoning":""}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 8, 'step_finished', '{"at":1798353187.6915,"kind":"step_finished","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","status":"failed","writes":null,"cached":false,"error":"Problem: The key for openai:scripted is missing or was refused. Set OPENAI_API_KEY, or type one in the sidebar."}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 9, 'turn_ended', '{"at":1798353187.7027,"kind":"turn_ended","outcome":"failed","message":"The key for openai:scripted is missing or was refused. Set OPENAI_API_KEY, or type one in the sidebar.","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","traceback":"","output":null}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 0, 'turn_started', '{"at":1798353200.5744,"kind":"turn_started","question":"tea","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"graph","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 1, 'state_changed', '{"at":1798353200.575,"kind":"state_changed","delta":[],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 2, 'graph_built', '{"at":1798353200.6328,"kind":"graph_built","shape":{"nodes":["__start__","order","pay","__end__"],"edges":[{"source":"__start__","target":"order","conditional":false,"label":""},{"source":"order","target":"pay","conditional":false,"label":""},{"source":"pay","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 3, 'state_changed', '{"at":1798353200.6749,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"tea\",\"id\":\"ad97577c17984cec98443a96812fc2e6\",\"type\":\"human\"}]","{\"basket\":{}}"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 4, 'step_started', '{"at":1798353200.6809,"kind":"step_started","step":"0973d1ea-1336-ff4e-c647-4bb0ab70bce2","node":"order","parent":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 5, 'step_finished', '{"at":1798353200.7066,"kind":"step_finished","step":"0973d1ea-1336-ff4e-c647-4bb0ab70bce2","status":"done","writes":{"basket":{"tea":3}},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 6, 'state_changed', '{"at":1798353200.7149,"kind":"state_changed","delta":[[0,1],"{\"basket\":{\"tea\":3}}"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 7, 'step_started', '{"at":1798353200.7192,"kind":"step_started","step":"b77fae13-8c31-6985-ffdc-d76d4168c3b5","node":"pay","parent":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 8, 'step_finished', '{"at":1798353200.7322,"kind":"step_finished","step":"b77fae13-8c31-6985-ffdc-d76d4168c3b5","status":"done","writes":{"messages":[{"content":"Paid 3 for tea.","id":"lc_026edf25-c7ef-4290-9d44-8929dd9cf55f","type":"ai"}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 9, 'state_changed', '{"at":1798353200.7347,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"Paid 3 for tea.\",\"id\":\"lc_026edf25-c7ef-4290-9d44-8929dd9cf55f\",\"type\":\"ai\"}]",[1,2]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 0, 10, 'turn_ended', '{"at":1798353200.7419,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 0, 'turn_started', '{"at":1798353205.1593,"kind":"turn_started","question":"marmalade","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"graph","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 1, 'state_changed', '{"at":1798353205.1604,"kind":"state_changed","delta":[[0,3]],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 2, 'graph_built', '{"at":1798353205.1765,"kind":"graph_built","shape":{"nodes":["__start__","order","pay","__end__"],"edges":[{"source":"__start__","target":"order","conditional":false,"label":""},{"source":"order","target":"pay","conditional":false,"label":""},{"source":"pay","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 3, 'state_changed', '{"at":1798353205.2016,"kind":"state_changed","delta":[[0,2],"[\"messages\",{\"content\":\"marmalade\",\"id\":\"765ff47fab0349cea78cbf78b5bed936\",\"type\":\"human\"}]",[2,3]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 4, 'step_started', '{"at":1798353205.2032,"kind":"step_started","step":"d5d2fc78-16a2-b84c-ecc2-ae30d4322d30","node":"order","parent":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 0, 'turn_started', '{"at":1798353194.8047,"kind":"turn_started","question":"Ask Sam to lunch.","setup":{"agent":"create_agent","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":["approval"],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 1, 'state_changed', '{"at":1798353194.8052,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Ask Sam to lunch.\",\"id\":\"d93da2d988e04783b02aeffbf8fbe0c5\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 2, 'graph_built', '{"at":1798353194.8168,"kind":"graph_built","shape":{"nodes":["__start__","model","tools","HumanInTheLoopMiddleware.after_model","__end__"],"edges":[{"source":"__start__","target":"model","conditional":false,"label":""},{"source":"model","target":"HumanInTheLoopMiddleware.after_model","conditional":false,"label":""},{"source":"tools","target":"model","conditional":true,"label":"tools_to_model"},{"source":"HumanInTheLoopMiddleware.after_model","target":"tools","conditional":true,"label":"model_to_tools"},{"source":"HumanInTheLoopMiddleware.after_model","target":"__end__","conditional":true,"label":"model_to_tools"},{"source":"HumanInTheLoopMiddleware.after_model","target":"model","conditional":true,"label":"model_to_tools"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 3, 'state_changed', '{"at":1798353194.8692,"kind":"state_changed","delta":[[0,1]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 4, 'step_started', '{"at":1798353194.87,"kind":"step_started","step":"cb43d3fd-ad9f-2d5e-97db-da4647dd6470","node":"model","parent":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 5, 'model_started', '{"at":1798353194.8796,"kind":"model_started","call":"504270863e5a","step":"cb43d3fd-ad9f-2d5e-97db-da4647dd6470","hidden":false}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 6, 'request_sent', '{"at":1798353194.8908,"kind":"request_sent","call":"504270863e5a","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Ask Sam to lunch.\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}",",{\"type\":\"function\",\"function\":{\"name\":\"send_email\",\"description\":\"Send an email.\",\"parameters\":{\"properties\":{\"to\":{\"description\":\"The recipient''s email address.\",\"type\":\"string\"},\"subject\":{\"description\":\"The subject line.\",\"type\":\"string\"},\"body\":{\"description\":\"The message.\",\"type\":\"string\"}},\"required\":[\"to\",\"subject\",\"body\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 7, 'model_replied', '{"at":1798353194.916,"kind":"model_replied","call":"504270863e5a","message":{"content":"","id":"lc_run--01a2b634-0f7a-70eb-8608-504270863e5a-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1 scripted"},"tool_calls":[{"name":"send_email","args":{"to":"sam@example.org","subject":"Lunch","body":"At noon?"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798353194.9131}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 8, 'step_finished', '{"at":1798353194.9177,"kind":"step_finished","step":"cb43d3fd-ad9f-2d5e-97db-da4647dd6470","status":"done","writes":{"messages":[{"content":"","id":"lc_run--01a2b634-0f7a-70eb-8608-504270863e5a-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1 scripted"},"tool_calls":[{"name":"send_email","args":{"to":"sam@example.org","subject":"Lunch","body":"At noon?"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 9, 'state_changed', '{"at":1798353194.9187,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"\",\"id\":\"lc_run--01a2b634-0f7a-70eb-8608-504270863e5a-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"tool_calls\",\"normalized_finish_reason\":\"tool_call\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1 scripted\"},\"tool_calls\":[{\"name\":\"send_email\",\"args\":{\"to\":\"sam@example.org\",\"subject\":\"Lunch\",\"body\":\"At noon?\"},\"id\":\"c2_0\",\"type\":\"tool_call\"}],\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 10, 'step_started', '{"at":1798353194.9189,"kind":"step_started","step":"e50b49bd-2c97-ad60-b13e-945c9353e489","node":"HumanInTheLoopMiddleware.after_model","parent":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 11, 'step_finished', '{"at":1798353194.924,"kind":"step_finished","step":"e50b49bd-2c97-ad60-b13e-945c9353e489","status":"paused","writes":null,"cached":false,"error":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 12, 'turn_paused', '{"at":1798353194.9266,"kind":"turn_paused","interrupts":[{"id":"8be49cc8e5348ed618dc9054b0f07ff1","value":{"action_requests":[{"name":"send_email","args":{"to":"sam@example.org","subject":"Lunch","body":"At noon?"},"description":"Tool execution requires approval\n\nTool: send_email\nArgs: {''to'': ''sam@example.org'', ''subject'': ''Lunch'', ''body'': ''At noon?''}"}],"review_configs":[{"action_name":"send_email","allowed_decisions":["approve","edit","reject"]}]}}]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 5, 'step_finished', '{"at":1798353205.2121,"kind":"step_finished","step":"d5d2fc78-16a2-b84c-ecc2-ae30d4322d30","status":"done","writes":{"basket":{"marmalade":9}},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 6, 'state_changed', '{"at":1798353205.2209,"kind":"state_changed","delta":[[0,3],"{\"basket\":{\"tea\":3,\"marmalade\":9}}"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 7, 'step_started', '{"at":1798353205.221,"kind":"step_started","step":"a56d810e-5409-d887-b7ea-400483e33977","node":"pay","parent":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 8, 'step_finished', '{"at":1798353205.2242,"kind":"step_finished","step":"a56d810e-5409-d887-b7ea-400483e33977","status":"paused","writes":null,"cached":false,"error":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 9, 'turn_paused', '{"at":1798353205.2318,"kind":"turn_paused","interrupts":[{"id":"bff0a09a707edb4642426b999157bac9","value":{"action_requests":[{"name":"pay","args":{"amount":12}}],"review_configs":[{"action_name":"pay","allowed_decisions":["approve","reject"]}]}}]}');


--
-- Data for Name: glassloop; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.glassloop VALUES (1);


--
-- Data for Name: locks; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: starts; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Name: checkpoint_blobs checkpoint_blobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.checkpoint_blobs
    ADD CONSTRAINT checkpoint_blobs_pkey PRIMARY KEY (thread_id, checkpoint_ns, channel, version);


--
-- Name: checkpoint_migrations checkpoint_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.checkpoint_migrations
    ADD CONSTRAINT checkpoint_migrations_pkey PRIMARY KEY (v);


--
-- Name: checkpoint_writes checkpoint_writes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.checkpoint_writes
    ADD CONSTRAINT checkpoint_writes_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx);


--
-- Name: checkpoints checkpoints_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id);


--
-- Name: commands commands_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commands
    ADD CONSTRAINT commands_pkey PRIMARY KEY (conversation, id);


--
-- Name: conversations conversations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (key);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (conversation, turn, seq);


--
-- Name: locks locks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (key);


--
-- Name: starts starts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.starts
    ADD CONSTRAINT starts_pkey PRIMARY KEY (owner, id);


--
-- Name: checkpoint_blobs_thread_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX checkpoint_blobs_thread_id_idx ON public.checkpoint_blobs USING btree (thread_id);


--
-- Name: checkpoint_writes_thread_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX checkpoint_writes_thread_id_idx ON public.checkpoint_writes USING btree (thread_id);


--
-- Name: checkpoints_thread_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX checkpoints_thread_id_idx ON public.checkpoints USING btree (thread_id);


--
-- Name: conversations_by_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX conversations_by_owner ON public.conversations USING btree (owner, updated);


--
-- Name: events events_conversation_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(key);


--
-- PostgreSQL database dump complete
--

\unrestrict VuAWPrWFyJxXzd0lVJeOtjdQlc1wTpii03lTHSm4uSH22cZqhCfx4SApdS0nLcR

