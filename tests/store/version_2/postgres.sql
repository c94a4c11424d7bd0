--
-- PostgreSQL database dump
--

\restrict aaRxNUXEyaf32T6ytdjrdhL6gXGn6JoDWR8Pez3RceFQGwCUJkAYse2sgwuG0Af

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
-- Name: attachment_uses; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.attachment_uses (
    conversation text NOT NULL,
    hash text NOT NULL
);


--
-- Name: attachments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.attachments (
    hash text NOT NULL,
    body bytea NOT NULL
);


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
    parent_turn integer NOT NULL,
    origin text DEFAULT 'chat'::text NOT NULL,
    project text DEFAULT ''::text NOT NULL,
    command text DEFAULT ''::text NOT NULL,
    version_of text DEFAULT ''::text NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    created double precision DEFAULT 0 NOT NULL
);


--
-- Name: evaluation_results; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.evaluation_results (
    evaluation text NOT NULL,
    number integer NOT NULL,
    body text NOT NULL
);


--
-- Name: evaluations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.evaluations (
    key text NOT NULL,
    owner text NOT NULL,
    name text NOT NULL,
    started double precision NOT NULL,
    body text NOT NULL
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
-- Name: preferences; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.preferences (
    owner text NOT NULL,
    name text NOT NULL,
    value text NOT NULL
);


--
-- Name: search; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search (
    conversation text NOT NULL,
    words text NOT NULL,
    vector tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '::text))) STORED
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
-- Name: step_starts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.step_starts (
    conversation text NOT NULL,
    turn integer NOT NULL,
    step text NOT NULL,
    moment text NOT NULL
);


--
-- Name: store; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.store (
    prefix text NOT NULL,
    key text NOT NULL,
    value jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP,
    expires_at timestamp with time zone,
    ttl_minutes integer
);


--
-- Name: store_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.store_migrations (
    v integer NOT NULL
);


--
-- Data for Name: attachment_uses; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.attachment_uses VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', '217e391aa1c68807728fe66841711881');
INSERT INTO public.attachment_uses VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', '4f83047b1583b2eb2313289211621833');
INSERT INTO public.attachment_uses VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 'a600dc49bd26fa9ca2f01324f392ae62');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '150451b042af497145e73cb41951eb70');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '248fed9c62037da48e0ab03ebf1766a6');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '48436122ece21b7195ac46bebea63058');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '74ab8ad874b8cff71f26539efdabe207');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '77369ea0bfb111848730b319476692cf');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '8b00d2f95796c17431531e65c7b5b6a5');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 'bcf903909bb414586819f3c0ebffd5f7');
INSERT INTO public.attachment_uses VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 'cc991831c6738a975ff14da4ebb8dcda');
INSERT INTO public.attachment_uses VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '5aaaece3cf0cd7ce9b3a37368b9d93d1');
INSERT INTO public.attachment_uses VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 'a5065918beff30205eff6687ea5dc554');
INSERT INTO public.attachment_uses VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 'ca8aeb4e405ef2a12cd85cbdf713da5a');
INSERT INTO public.attachment_uses VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 'e5169288cd53ecbddecf5730ea825b64');
INSERT INTO public.attachment_uses VALUES ('4a46521e02d189a53a26aeca2a618cdf', '0eb1e194a1f9a5d2cf89e42c3da71d97');
INSERT INTO public.attachment_uses VALUES ('4a46521e02d189a53a26aeca2a618cdf', '52afcb520f8a951bbe0115a2b56d2267');
INSERT INTO public.attachment_uses VALUES ('4a46521e02d189a53a26aeca2a618cdf', '6071c953d3f1837b98c07efebc64fb27');
INSERT INTO public.attachment_uses VALUES ('4a46521e02d189a53a26aeca2a618cdf', '7a51f2d73d1152993de229d012dcc9ae');


--
-- Data for Name: attachments; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.attachments VALUES ('217e391aa1c68807728fe66841711881', '\x28b52ffd60ab10cd0100d40253756d20746869732075703a20546865207469646520636f6d657320696e20616e642074676f6573206f75742e020073c1543fcc773e01');
INSERT INTO public.attachments VALUES ('4f83047b1583b2eb2313289211621833', '\x28b52ffd20200101006136303064633439626432366661396361326630313332346633393261653632');
INSERT INTO public.attachments VALUES ('a600dc49bd26fa9ca2f01324f392ae62', '\x28b52ffd60b827d5010014035768617420697320696e2074686520706963747572653f20546865206b6574746c652073696e6773206174206461776e2e010041889a9f50');
INSERT INTO public.attachments VALUES ('150451b042af497145e73cb41951eb70', '\x28b52ffd605d01450a00861345366045db06300c034870c501e6784041e187a81db8117a178b708ddfcd26bb8b2fdf5a26c9947070305740a885969ad8457501c103c001380033003700d85e08fe0c23c158d60b0992b6bd334ff7c6d47e4464fbd95e6ba2e1a080c2768d381af8b1c6f86be3b36b493bdb6161b6a98009c3a28108f8213fb74fda0a92bedf0a20eaea793579f4cfc5eb63bbdebbbe7af0925a738fcec62725f3b56d45e2210cb922e9dcdef9abfc4f7b14f5402ebe077a151fd7a88f90d4d2a203b3298dfefcdeb46bd6d571db4eed8793ddcb891c9f8d20b0713020b0cc0e30610cd0d81b519a5e937cfa06ff7ab172107a105ede2034352ba2bc3fab72761df86291c11a472aa49d170f98d2b624bd375f9a6b0e8a0d725dc1110000fa677706a8cdf4b1eec900f60b9bb5f5c6d861ffeea46d0ea631d998c281dc94654abc0c9c7482d8374734417902');
INSERT INTO public.attachments VALUES ('248fed9c62037da48e0ab03ebf1766a6', '\x28b52ffd20fe9d0600920d302f8039e933d011186633456b1bcc04efa5b8b017fedfe9b42d779149902f654b05764b850a348df6c97dd6d00fb9b84a1da5a4ed7c7bab116260a4cb058ba6fcced07c0121dfbb6b2fc659b1d8624fb41ef608a4590f086a1e163d1a8846a2862d68a367e0cdbd808c7205b3f06de15776e2302d94cfebe7c2b6b2e344ee74a148697a83427befc893557f71be73f5ef703a54da57f01235450425a0947f009099bdb3a39b78302820a0e03b72a54bb9d0d929bad6fc0427f55f86846343232205004b056fc3d6fca69d834b18c32403');
INSERT INTO public.attachments VALUES ('48436122ece21b7195ac46bebea63058', '\x28b52ffd20ad0d0500f2c9242a80c5e9739190250b6e860730e884075b1fb07ff7215beea25ed2b6484b4a5c2086b48f79487586704e033d29e5b87e617cc345de29039c436d21c43adc0acfe3a779ad3d86dae1199a66f721142c9c0cb07c635385ab47c5aed7ef2b4bc7b46745d9ca2e2a59772c5c7c4f58e1ee33798a529b6bcfc802512400fa92313194a553ca92616b46aee1a748ea4701c9e042100903008a8400378735412103');
INSERT INTO public.attachments VALUES ('74ab8ad874b8cff71f26539efdabe207', '\x28b52ffd20be550500828a2629704bdbfcef41f625ff17a7f41fae2e7c8f7e0ab7cde975b7b54c99fc67070f7a5a36a84417000417062ddd80f1eb3ea8090cf2ca78d12c8ca29665582d7e94c6095889b2d6b36a258c6a0203001bfb2032386a4f2e82a3859f247d5d7d8e8cbd65e43c1f924353150e18d496efdfae3e56793a3fa5738a6ffe964da2a180a0a235223804e1291beba7ae41ad10e3c161a1e1e00ca93bc709860400c1134250352c25c401a1f2');
INSERT INTO public.attachments VALUES ('77369ea0bfb111848730b319476692cf', '\x28b52ffd20b7350500128a252b80c5e9739190250b6e1ee21841c4021c30ad01f6ef3e64cb5dd44bda166949890bc490f6310fa9ce10ce693d29e5b87e61fcc345de290b9c436d21c53adc0ecfe3a779ad3d865ae2219a66f731242cb41cb07c63130057918a5dafdf57968e69cf8ab2955d54b20e69b8f89eb0c2dd67f2d4a536d79e51c084b120e84bc7c4306ccdc835fc1449fd6850290c2050284ba794a5802404008a8400540d4b097140a83c');
INSERT INTO public.attachments VALUES ('8b00d2f95796c17431531e65c7b5b6a5', '\x28b52ffd20c9b50500a2cb2a2d70699a03fceb27209411206a7883514fc73afce1772322b8895c507ab2b9a41c7856c5fe5ba3d90f1e00053c2c14ea7cc25abd37ca3e4f8fac01f74663dc634120045f6e3918d750650e49e4c148022e1a6498ec06e7cba1c852ea83426f840dd99b6aa7c4a6d1898848ea07dd46a62887d0590260ee131dbd20f463b5545436dcd1b54452cffe7370561be1643a457f1a851c12a67c983fb700a22f2b53602295df5b6da6054685851402005211107ba6cc');
INSERT INTO public.attachments VALUES ('bcf903909bb414586819f3c0ebffd5f7', '\x28b52ffd20b42d050062ca2528704bdbfcef41f61a7f011cfcc33d281aa453b86d4eafbbad65cae43f3b78d0d3b24125ba0020b8302ddd80f1eb3ea8090cf2ca58c1284ba2945d582d7612a6095848b296b36a218b6a02030019fb1e2e386a4b0e82a18597227d5d7d8e8cbd25e43ca7c89fa90a070c6acbf76f57a7559ecd4fe95ce29bbf658b60282098688d08ee707ed49de3c15336d64f5d7b5aa185438302a3210300c11342dc1cd604850c');
INSERT INTO public.attachments VALUES ('cc991831c6738a975ff14da4ebb8dcda', '\x28b52ffd60aa00dd0800d6903c328039e933d011182617159e0737f01be2fae9d9b117feb6d3697bef22db961029497aa9f3a2527d1b5bef46f65c435fb362b92f002e002e0058f68403284f6bbc91f99c79cac3a57d69b52216240413f4d332916c63b7b6a7d459b5208d9f5818bdc4c034361e8795e34a801deda677f56b977357570e723d5a637ed08763a6d3f35403d11585abb9fc9e7f7bc2b6b4566c679c8b0dd2fb365f7e669f10d343f31428ab17e48038de00e0c3202918d8c45f601a191e5a2d05f63d477904289bebb4703c1decd6420169ac68b052de82b2d62bd1a63651af51d32b48d45c241251d3731184ab174d2dd28f7a1c5a32203e130d00004b85cd827a13d9615feca46d0ea631d918e1a927b76743112f03269d20f6cd114d509e');
INSERT INTO public.attachments VALUES ('5aaaece3cf0cd7ce9b3a37368b9d93d1', '\x28b52ffd6099003d090036123f316055d40130c534452d5a55260602ff1039c26f0bb2a8ed24bd4c694534b42d894c29e13d465665fbed3e63f543d44b4e9f33002d003500311d32ec25f7fe3a9724c8261d3785801940cffadccd4282b2a080b10971bda4bb5a108ddd186f62da85f371741e9d000014014e1f6e6c7ea156327beada0231a70ffbd28acd1bb0df3fdc9e1a19c697d72282c84f97af1653e786ae91c4f14b559b6415c9a40ea60a4555260942643265824532559aad4aca609af88aacbd82006e3d1d9f4d8fc2cd7f365961574475abe9084701dcdec0f4b3a4c1f1b7f9ea5869e0e5f7871e7fb548c05933fdec2fc81b8ab846cced4b0d6fc684bf978dbdee0765150e000113e035e37216a12a8e9c3218a86ccaec687ed9be0978dcb4c35301bf39dc2c281f1bc37c02');
INSERT INTO public.attachments VALUES ('a5065918beff30205eff6687ea5dc554', '\x28b52ffd605901ed0b00e6564f38306d9b0ec00090c1b97c87a3e1bd5a661a29a3c1ed1d1f7013adbcb389eca192fe44ee9efed2bba4b17b81de223e3a99412a5088e1f5510e3f0041003f0070e3122bf00a2ad8fbb2b63af78d019756d179b693553b31d9399b15820cbdd9cb8d82038a029bbd65a920312b8f312d48426e6cf555abec5f07e6d1d121421b300f0c8487e5988065dfe9bb057be9d8e2884c48907394347d7a934c4c1435891c8aa0c99414484269ce07a7181cd2fa6624e475d199cbfbee9d16cbb87cc50c4d7a043dcf5a206b4f801e43bf79f104984e2d185e1a2efb52d862050d73b940df2dc8abe1e28e99e5f884ac8aba4a6530805cdc2d53387b40f3c000010bfa182ef1e93b1de308f0dedc9b475b380340dcace0666db956370d2a8f160db67a01427cef8d3de6d65c929ae452c41f451e4a14511e894984e4f944493c523e16009b8b424e0d54c591530603954d991df6e87e3726b8832e4ca01d1868ab37d8ddb7c132c34550ef8999e74098cfb257100d442306716e8e6882f204');
INSERT INTO public.attachments VALUES ('ca8aeb4e405ef2a12cd85cbdf713da5a', '\x28b52ffd20cbad0500524b292c606b9a033035748486437fe591f2c08c27fbc6909a35126e94ecd644f61c1053428823f31ebf074e20c8300e1bd960693fdd7bc27a9a11563c208e94c938d4d55904a21846f2780a4812a59314993094910ee242e1b7d222d459e80ae5fd7c2b5cca1b1dd6c742e1e6b9c2c17adfe8da65de22e0b8c6e8da485b23d69868b51558f46a6f64120d0403147b88d01a0d7d225bebde58b37f9707800b86036b736685130c0104000e174250352c25c401a1f2');
INSERT INTO public.attachments VALUES ('e5169288cd53ecbddecf5730ea825b64', '\x28b52ffd20c17d0500324b282b70699a03fcfb7c904227636df028a023e21421a94d23e1066ed29ac89ea8fb23a01332fff77bf4a88a3f251bd960693fdd7bc27a9a114e341c8c94c930d4d5d9c3a11806d2780a4810a591f488307491eea142e177d220d459e889e4fd7c2b5cca1b1dd68722e1e6b9c2c17adfe8da659e22e0b8c6e8da485b23d69868b51550f46a6f64110c0403127b88d016d6e6cc0a177d225bebde58b37f1507808a454303000e1742dc1cd604850c');
INSERT INTO public.attachments VALUES ('0eb1e194a1f9a5d2cf89e42c3da71d97', '\x28b52ffd20b74d050092ca26297049dcfcfb7cbcf8418c0dfe04f4dd0ead53986cae20c4c8e6cae4bb5101ac6f224ff899bfff0f03374d7da0f1ef8b720d9ae447e70517b68ce43516d8286e913c8e41a661cac338cc717061c7c48b0b113cb7ab8881a5e92b6a7fdf3ecfc6de5472ae16e550dd038226b769fcf8de5ac854e9fbb187942cf0f0cddfd43520040038f4ce82087186d69d27c295bad6712307f54a0805c52591100300841442dc1cd604850c');
INSERT INTO public.attachments VALUES ('52afcb520f8a951bbe0115a2b56d2267', '\x28b52ffd20c16d0500b24a27297049dcfcfb7cbcf809406cf027a06fb343eb14269b2b0831b2b932f96e5400853601b1a7fdfebf0edc4dbda0f1ef8b72119ae447e70517b600c90b5860a3b846f238069986290fe330c7c1851d172f3a54f0dcaea20796a6afa8fd7dfb3c1b7b53c9b95a944375130c9adca6f1e37b6b2153a5efc71e5232c1c4377f5307b1302020d13b0f2204e14a5debb891837a254503e3b2607086d69d678442040084144250352c25c401a1f2');
INSERT INTO public.attachments VALUES ('6071c953d3f1837b98c07efebc64fb27', '\x28b52ffd20e92d0600920c2d2c804b73d310a5998a8fd7e81af1458a0500c5d892324949b24e233b4999d0f216a4b7d95ed9feea032704b84adcbed0f4b3417d1d332a527ae4a2bd85d9c08b11e110a66bb0fb2da001e8899c47f5b1683d10828205b100b622c81358ea3cac691ad61c04e0783ba9684ca66c4e747a788a243f5fbec6a6ce3db95295c4252a1d181a4ceefd7d2f2b46e3fe920bf71459d47142f5accfed2820100e0c2a36195729dd35324ab56bbca9e0244ea831f1e8d8900804004b056fc3d6909b463286f904');
INSERT INTO public.attachments VALUES ('7a51f2d73d1152993de229d012dcc9ae', '\x28b52ffd609f00ad080066903b307069db9cabb0274fc09f0495c6b1a1b0f0f9876e8768b2d54aae208ab5cd9593df8d481eae1bb5d05213e52ef43fbc332e002d002f0054cac63c93ec66dcbad5ea0513f93dff8d0f0a0f01896f2b813cd8b1c6d8ede3d98df0694322f65d2f2a8dcca621f14d57bde872d6b3e29c5ec390d4a271db7f71f0c8245f289d5b76760b1dff8d60cf30148c659d70006bffa53916b734b76e7f2392e6f109300b8f810008da169546c6e62f36809e5bd2da08b0babc3633a7d714241dd3aca22841571aacb184023ead60c0b57684f5de1cf1aa47cd8972976e3ad465399ce720e7cc4b468e4f949324c9c1580168070c006ba3226441bd89ec862f36cd36b79b1930b3278e8615913360062c88b839ac090a19');


--
-- Data for Name: checkpoint_blobs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.checkpoint_blobs VALUES ('f202531527674c9d3f6d4ff8e1902d52-0', '', 'messages', '00000000000000000000000000000003.0.768576509724915', 'msgpack', '\x92c7b70594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74b141736b2053616d20746f206c756e63682eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9206439336461326439383865303437383362303261656666626638666265306335b36d6f64656c5f76616c69646174655f6a736f6ec8020e0594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746185ae6d6f64656c5f70726f7669646572a66f70656e6169ad66696e6973685f726561736f6eaa746f6f6c5f63616c6c73b86e6f726d616c697a65645f66696e6973685f726561736f6ea9746f6f6c5f63616c6caa6d6f64656c5f6e616d65a87363726970746564a66f726967696eb23132372e302e302e31207363726970746564a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623633342d306637612d373065622d383630382d3530343237303836336535612d30aa746f6f6c5f63616c6c739184a46e616d65aa73656e645f656d61696ca46172677383a2746faf73616d406578616d706c652e6f7267a77375626a656374a54c756e6368a4626f6479a84174206e6f6f6e3fa26964a463325f30a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d6574616461746185ac696e7075745f746f6b656e730aad6f75747075745f746f6b656e7305ac746f74616c5f746f6b656e730fb3696e7075745f746f6b656e5f64657461696c7380b46f75747075745f746f6b656e5f64657461696c7380b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO public.checkpoint_blobs VALUES ('08b08c64fa3d19401abc7eec9f348790-0', '', 'messages', '00000000000000000000000000000003.0.5691702287567257', 'msgpack', '\x92c7af0594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74a94d61696c204b696d2eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9206135393566653332376466353433356439643165653030373939643436353664b36d6f64656c5f76616c69646174655f6a736f6ec8021d0594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746185ae6d6f64656c5f70726f7669646572a66f70656e6169ad66696e6973685f726561736f6eaa746f6f6c5f63616c6c73b86e6f726d616c697a65645f66696e6973685f726561736f6ea9746f6f6c5f63616c6caa6d6f64656c5f6e616d65a87363726970746564a66f726967696eb83132372e302e302e313a3436313137207363726970746564a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132636165312d393730632d373466312d393864342d6136623933356365623331372d30aa746f6f6c5f63616c6c739184a46e616d65aa73656e645f656d61696ca46172677383a2746faf6b696d406578616d706c652e6f7267a77375626a656374a3546561a4626f6479b34974207368697073206f6e204d6f6e6461792ea26964a463325f30a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d6574616461746185ac696e7075745f746f6b656e730aad6f75747075745f746f6b656e7305ac746f74616c5f746f6b656e730fb3696e7075745f746f6b656e5f64657461696c7380b46f75747075745f746f6b656e5f64657461696c7380b36d6f64656c5f76616c69646174655f6a736f6e');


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
INSERT INTO public.checkpoint_writes VALUES ('08b08c64fa3d19401abc7eec9f348790-0', '', '1f204e71-fb1b-68e1-8001-5786f252ba83', '02c23e60-62f2-8172-ce6e-40cf4d8057fc', -3, '__interrupt__', 'msgpack', '\x91c801990293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c756582af616374696f6e5f72657175657374739183a46e616d65aa73656e645f656d61696ca46172677383a2746faf6b696d406578616d706c652e6f7267a77375626a656374a3546561a4626f6479b34974207368697073206f6e204d6f6e6461792eab6465736372697074696f6ed983546f6f6c20657865637574696f6e20726571756972657320617070726f76616c0a0a546f6f6c3a2073656e645f656d61696c0a417267733a207b27746f273a20276b696d406578616d706c652e6f7267272c20277375626a656374273a2027546561272c2027626f6479273a20274974207368697073206f6e204d6f6e6461792e277dae7265766965775f636f6e666967739182ab616374696f6e5f6e616d65aa73656e645f656d61696cb1616c6c6f7765645f6465636973696f6e7393a7617070726f7665a465646974a672656a656374a26964d9203134383136323432303462313066623830383463326639636635373438653933af726573706f6e73655f736368656d61c0', '');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fd06-6dea-8005-99ab96a2fd07', 'c012786b-1e0e-24a8-128a-af5f4079067b', -3, '__interrupt__', 'msgpack', '\x93d92431663230346537322d666437342d363530392d613563382d373462613961633236366532b37e5f5f70726567656c5f70756c6c2c20706179d9296d73677061636b3a403862303064326639353739366331373433313533316536356337623562366135', '~__pregel_pull, pay');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fbff-604c-8004-b9a07ccfc46a', 'af80b0be-a7d9-3a8b-617b-0fff3475345b', 0, 'basket', 'msgpack', '\x93d92431663230346537322d666430352d363939632d623830632d326330613765376164616263b57e5f5f70726567656c5f70756c6c2c206f72646572bc6d73677061636b3a6761707a6147397964474a795a57466b43673d3d', '~__pregel_pull, order');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fbff-604c-8004-b9a07ccfc46a', 'af80b0be-a7d9-3a8b-617b-0fff3475345b', 1, 'branch:to:pay', 'msgpack', '\x93d92431663230346537322d666430352d363939632d623830632d326330613765376164616263b57e5f5f70726567656c5f70756c6c2c206f72646572a56e756c6c3a', '~__pregel_pull, order');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fbe4-6786-8003-689d6b257d28', '341367f4-a64c-4826-4aa2-faf4972c2fd7', 0, 'messages', 'msgpack', '\x93d92431663230346537322d666266642d363566312d383564652d346262366362626430363238b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fd9296d73677061636b3a406263663930333930396262343134353836383139663363306562666664356637', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fbe4-6786-8003-689d6b257d28', '341367f4-a64c-4826-4aa2-faf4972c2fd7', 1, 'branch:to:order', 'msgpack', '\x93d92431663230346537322d666266642d363566312d383564652d346262366362626430363238b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fa56e756c6c3a', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-7394-64e7-8001-4c712180d0bf', 'c2fabedc-d62d-0526-3808-e196e4945b82', 0, 'messages', 'msgpack', '\x93d92431663230346537322d373430652d363231302d386636332d626430623536343037663336b37e5f5f70726567656c5f70756c6c2c20706179d9296d73677061636b3a403234386665643963363230333764613438653061623033656266313736366136', '~__pregel_pull, pay');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-72f9-6a28-8000-7d8f085a7eed', '8d9b6836-cc8d-207c-fd0f-0db673b3f662', 0, 'basket', 'msgpack', '\x93d92431663230346537322d373339322d363330342d626565312d366533636565656433303338b57e5f5f70726567656c5f70756c6c2c206f72646572b06d73677061636b3a67614e7159573044', '~__pregel_pull, order');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-72f9-6a28-8000-7d8f085a7eed', '8d9b6836-cc8d-207c-fd0f-0db673b3f662', 1, 'branch:to:pay', 'msgpack', '\x93d92431663230346537322d373339322d363330342d626565312d366533636565656433303338b57e5f5f70726567656c5f70756c6c2c206f72646572a56e756c6c3a', '~__pregel_pull, order');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-72ec-6bb8-bfff-52ab926d170f', 'cab1537f-7289-796d-9dc5-0e9ae9ae5a01', 0, 'messages', 'msgpack', '\x93d92431663230346537322d373266382d366265332d383865612d363664383931363362623166b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fd9296d73677061636b3a403438343336313232656365323162373139356163343662656265613633303538', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-72ec-6bb8-bfff-52ab926d170f', 'cab1537f-7289-796d-9dc5-0e9ae9ae5a01', 1, 'branch:to:order', 'msgpack', '\x93d92431663230346537322d373266382d366265332d383865612d363664383931363362623166b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fa56e756c6c3a', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', '1f204e73-d914-61c0-8000-ab182c74173c', '7fad7704-e962-5e3c-ac64-6a7427029171', 0, 'messages', 'msgpack', '\x93d92431663230346537332d653535382d366234302d383262642d373632313332633737353930b67e5f5f70726567656c5f70756c6c2c20616e73776572d9296d73677061636b3a403561616165636533636630636437636539623361333733363862396439336431', '~__pregel_pull, answer');
INSERT INTO public.checkpoint_writes VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', '1f204e73-d8f2-6caa-bfff-7c18775ac942', 'b56becc7-fa3c-8834-73ae-91a03083f4cf', 0, 'messages', 'msgpack', '\x93d92431663230346537332d643931332d363061352d386633622d633535373764636238623630b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fd9296d73677061636b3a406535313639323838636435336563626464656366353733306561383235623634', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', '1f204e73-d8f2-6caa-bfff-7c18775ac942', 'b56becc7-fa3c-8834-73ae-91a03083f4cf', 1, 'branch:to:answer', 'msgpack', '\x93d92431663230346537332d643931332d363061352d386633622d633535373764636238623630b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fa56e756c6c3a', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', '1f204e74-96a1-6883-8000-f3c3ff72ffee', 'c65fa07a-c331-a514-877f-7ced02ee658f', 0, 'messages', 'msgpack', '\x93d92431663230346537342d613262332d366363652d616135612d393331343731653262646339b67e5f5f70726567656c5f70756c6c2c2073747265616dd9296d73677061636b3a403630373163393533643366313833376239386330376566656263363466623237', '~__pregel_pull, stream');
INSERT INTO public.checkpoint_writes VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', '1f204e74-9664-6d92-bfff-f54381324843', 'c1134866-0168-5dd8-aeea-17281732a7e0', 0, 'messages', 'msgpack', '\x93d92431663230346537342d393639352d363065342d383934612d353466323962393638613938b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fd9296d73677061636b3a403065623165313934613166396135643263663839653432633364613731643937', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', '1f204e74-9664-6d92-bfff-f54381324843', 'c1134866-0168-5dd8-aeea-17281732a7e0', 1, 'branch:to:stream', 'msgpack', '\x93d92431663230346537342d393639352d363065342d383934612d353466323962393638613938b97e5f5f70726567656c5f70756c6c2c205f5f73746172745f5fa56e756c6c3a', '~__pregel_pull, __start__');


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.checkpoints VALUES ('f202531527674c9d3f6d4ff8e1902d52-0', '', '1f201bf6-5248-6f22-8001-4496e2b92787', NULL, NULL, '{"v": 4, "id": "1f201bf6-5248-6f22-8001-4496e2b92787", "ts": "2026-12-27T06:33:14.924274+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.0.31114909520212"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.025867108355186685"}}, "channel_values": {"branch:to:HumanInTheLoopMiddleware.after_model": null}, "channel_versions": {"messages": "00000000000000000000000000000003.0.768576509724915", "__start__": "00000000000000000000000000000002.0.31114909520212", "branch:to:model": "00000000000000000000000000000003.0.768576509724915", "branch:to:HumanInTheLoopMiddleware.after_model": "00000000000000000000000000000003.0.768576509724915"}, "updated_channels": ["branch:to:HumanInTheLoopMiddleware.after_model", "messages"]}', '{"step": 1, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('08b08c64fa3d19401abc7eec9f348790-0', '', '1f204e71-fb1b-68e1-8001-5786f252ba83', NULL, NULL, '{"v": 4, "id": "1f204e71-fb1b-68e1-8001-5786f252ba83", "ts": "2026-12-31T06:55:11.778500+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.0.807419290728701"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.39844621106450584"}}, "channel_values": {"branch:to:HumanInTheLoopMiddleware.after_model": null}, "channel_versions": {"messages": "00000000000000000000000000000003.0.5691702287567257", "__start__": "00000000000000000000000000000002.0.807419290728701", "branch:to:model": "00000000000000000000000000000003.0.5691702287567257", "branch:to:HumanInTheLoopMiddleware.after_model": "00000000000000000000000000000003.0.5691702287567257"}, "updated_channels": ["branch:to:HumanInTheLoopMiddleware.after_model", "messages"]}', '{"step": 1, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fd06-6dea-8005-99ab96a2fd07', '1f204e72-fbff-604c-8004-b9a07ccfc46a', NULL, '{"v": 4, "id": "1f204e72-fd06-6dea-8005-99ab96a2fd07", "ts": "2026-12-31T06:55:38.805158+00:00", "versions_seen": {"pay": {"branch:to:pay": 3}, "order": {"branch:to:order": 6}, "__input__": {}, "__start__": {"__start__": 5}}, "channel_values": {"basket": "msgpack:gqNqYW0DqnNob3J0YnJlYWQK", "messages": "msgpack:@150451b042af497145e73cb41951eb70", "branch:to:pay": "null:"}, "channel_versions": {"basket": 7, "messages": 6, "__start__": 6, "branch:to:pay": 7, "branch:to:order": 7}, "updated_channels": ["basket", "branch:to:pay"]}', '{"step": 5, "run_id": "2933e2db-7f75-43d8-8cc6-b159a803587a", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fbff-604c-8004-b9a07ccfc46a', '1f204e72-fbe4-6786-8003-689d6b257d28', NULL, '{"v": 4, "id": "1f204e72-fbff-604c-8004-b9a07ccfc46a", "ts": "2026-12-31T06:55:38.697082+00:00", "versions_seen": {"pay": {"branch:to:pay": 3}, "order": {"branch:to:order": 2}, "__input__": {}, "__start__": {"__start__": 5}}, "channel_values": {"basket": "msgpack:gaNqYW0D", "messages": "msgpack:@150451b042af497145e73cb41951eb70", "branch:to:order": "null:"}, "channel_versions": {"basket": 3, "messages": 6, "__start__": 6, "branch:to:pay": 4, "branch:to:order": 6}, "updated_channels": ["branch:to:order", "messages"]}', '{"step": 4, "run_id": "2933e2db-7f75-43d8-8cc6-b159a803587a", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-fbe4-6786-8003-689d6b257d28', '1f204e72-740d-6843-8002-ff328200545a', NULL, '{"v": 4, "id": "1f204e72-fbe4-6786-8003-689d6b257d28", "ts": "2026-12-31T06:55:38.686178+00:00", "versions_seen": {"pay": {"branch:to:pay": 3}, "order": {"branch:to:order": 2}, "__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"basket": "msgpack:gaNqYW0D", "messages": "msgpack:@cc991831c6738a975ff14da4ebb8dcda", "__start__": "msgpack:@74ab8ad874b8cff71f26539efdabe207"}, "channel_versions": {"basket": 3, "messages": 4, "__start__": 5, "branch:to:pay": 4, "branch:to:order": 3}, "updated_channels": ["__start__"]}', '{"step": 3, "run_id": "2933e2db-7f75-43d8-8cc6-b159a803587a", "source": "input", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-740d-6843-8002-ff328200545a', '1f204e72-7394-64e7-8001-4c712180d0bf', NULL, '{"v": 4, "id": "1f204e72-740d-6843-8002-ff328200545a", "ts": "2026-12-31T06:55:24.442398+00:00", "versions_seen": {"pay": {"branch:to:pay": 3}, "order": {"branch:to:order": 2}, "__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"basket": "msgpack:gaNqYW0D", "messages": "msgpack:@cc991831c6738a975ff14da4ebb8dcda"}, "channel_versions": {"basket": 3, "messages": 4, "__start__": 2, "branch:to:pay": 4, "branch:to:order": 3}, "updated_channels": ["messages"]}', '{"step": 2, "run_id": "55c1fc64-796e-4dcb-ba7f-04ad615ae0cb", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-7394-64e7-8001-4c712180d0bf', '1f204e72-72f9-6a28-8000-7d8f085a7eed', NULL, '{"v": 4, "id": "1f204e72-7394-64e7-8001-4c712180d0bf", "ts": "2026-12-31T06:55:24.392744+00:00", "versions_seen": {"order": {"branch:to:order": 2}, "__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"basket": "msgpack:gaNqYW0D", "messages": "msgpack:@48436122ece21b7195ac46bebea63058", "branch:to:pay": "null:"}, "channel_versions": {"basket": 3, "messages": 2, "__start__": 2, "branch:to:pay": 3, "branch:to:order": 3}, "updated_channels": ["basket", "branch:to:pay"]}', '{"step": 1, "run_id": "55c1fc64-796e-4dcb-ba7f-04ad615ae0cb", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-72f9-6a28-8000-7d8f085a7eed', '1f204e72-72ec-6bb8-bfff-52ab926d170f', NULL, '{"v": 4, "id": "1f204e72-72f9-6a28-8000-7d8f085a7eed", "ts": "2026-12-31T06:55:24.329401+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"messages": "msgpack:@48436122ece21b7195ac46bebea63058", "branch:to:order": "null:"}, "channel_versions": {"messages": 2, "__start__": 2, "branch:to:order": 2}, "updated_channels": ["branch:to:order", "messages"]}', '{"step": 0, "run_id": "55c1fc64-796e-4dcb-ba7f-04ad615ae0cb", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', '1f204e72-72ec-6bb8-bfff-52ab926d170f', NULL, NULL, '{"v": 4, "id": "1f204e72-72ec-6bb8-bfff-52ab926d170f", "ts": "2026-12-31T06:55:24.324127+00:00", "versions_seen": {"__input__": {}}, "channel_values": {"__start__": "msgpack:@77369ea0bfb111848730b319476692cf"}, "channel_versions": {"__start__": 1}, "updated_channels": ["__start__"]}', '{"step": -1, "run_id": "55c1fc64-796e-4dcb-ba7f-04ad615ae0cb", "source": "input", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', '1f204e73-e55a-62d0-8001-06c0d7d0deb6', '1f204e73-d914-61c0-8000-ab182c74173c', NULL, '{"v": 4, "id": "1f204e73-e55a-62d0-8001-06c0d7d0deb6", "ts": "2026-12-31T06:56:03.166239+00:00", "versions_seen": {"answer": {"branch:to:answer": 2}, "__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"messages": "msgpack:@a5065918beff30205eff6687ea5dc554"}, "channel_versions": {"messages": 3, "__start__": 2, "branch:to:answer": 3}, "updated_channels": ["messages"]}', '{"step": 1, "run_id": "185f2073-1e4d-44b7-8cc2-88ae9fc6a154", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', '1f204e73-d914-61c0-8000-ab182c74173c', '1f204e73-d8f2-6caa-bfff-7c18775ac942', NULL, '{"v": 4, "id": "1f204e73-d914-61c0-8000-ab182c74173c", "ts": "2026-12-31T06:56:01.879258+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"messages": "msgpack:@e5169288cd53ecbddecf5730ea825b64", "branch:to:answer": "null:"}, "channel_versions": {"messages": 2, "__start__": 2, "branch:to:answer": 2}, "updated_channels": ["branch:to:answer", "messages"]}', '{"step": 0, "run_id": "185f2073-1e4d-44b7-8cc2-88ae9fc6a154", "source": "loop", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', '1f204e73-d8f2-6caa-bfff-7c18775ac942', NULL, NULL, '{"v": 4, "id": "1f204e73-d8f2-6caa-bfff-7c18775ac942", "ts": "2026-12-31T06:56:01.865630+00:00", "versions_seen": {"__input__": {}}, "channel_values": {"__start__": "msgpack:@ca8aeb4e405ef2a12cd85cbdf713da5a"}, "channel_versions": {"__start__": 1}, "updated_channels": ["__start__"]}', '{"step": -1, "run_id": "185f2073-1e4d-44b7-8cc2-88ae9fc6a154", "source": "input", "parents": {}, "user_id": "", "graph_id": "graph", "assistant_id": "b54c0545-9d79-5688-bc81-269c46247a52"}');
INSERT INTO public.checkpoints VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', '1f204e74-a2b2-69b7-8001-f52b78a75ad6', '1f204e74-96a1-6883-8000-f3c3ff72ffee', NULL, '{"v": 4, "id": "1f204e74-a2b2-69b7-8001-f52b78a75ad6", "ts": "2026-12-31T06:56:23.020534+00:00", "versions_seen": {"stream": {"branch:to:stream": 2}, "__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"messages": "msgpack:@7a51f2d73d1152993de229d012dcc9ae"}, "channel_versions": {"messages": 3, "__start__": 2, "branch:to:stream": 3}, "updated_channels": ["messages"]}', '{"step": 1, "run_id": "17a045f6-a7ba-4550-83ff-cc1925e0aee0", "source": "loop", "parents": {}, "user_id": "", "graph_id": "streams", "assistant_id": "6de3f170-b8e2-5a64-9453-b71ad24d4639"}');
INSERT INTO public.checkpoints VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', '1f204e74-96a1-6883-8000-f3c3ff72ffee', '1f204e74-9664-6d92-bfff-f54381324843', NULL, '{"v": 4, "id": "1f204e74-96a1-6883-8000-f3c3ff72ffee", "ts": "2026-12-31T06:56:21.755217+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": 1}}, "channel_values": {"messages": "msgpack:@0eb1e194a1f9a5d2cf89e42c3da71d97", "branch:to:stream": "null:"}, "channel_versions": {"messages": 2, "__start__": 2, "branch:to:stream": 2}, "updated_channels": ["branch:to:stream", "messages"]}', '{"step": 0, "run_id": "17a045f6-a7ba-4550-83ff-cc1925e0aee0", "source": "loop", "parents": {}, "user_id": "", "graph_id": "streams", "assistant_id": "6de3f170-b8e2-5a64-9453-b71ad24d4639"}');
INSERT INTO public.checkpoints VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', '1f204e74-9664-6d92-bfff-f54381324843', NULL, NULL, '{"v": 4, "id": "1f204e74-9664-6d92-bfff-f54381324843", "ts": "2026-12-31T06:56:21.730424+00:00", "versions_seen": {"__input__": {}}, "channel_values": {"__start__": "msgpack:@52afcb520f8a951bbe0115a2b56d2267"}, "channel_versions": {"__start__": 1}, "updated_channels": ["__start__"]}', '{"step": -1, "run_id": "17a045f6-a7ba-4550-83ff-cc1925e0aee0", "source": "input", "parents": {}, "user_id": "", "graph_id": "streams", "assistant_id": "6de3f170-b8e2-5a64-9453-b71ad24d4639"}');


--
-- Data for Name: commands; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: conversations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.conversations VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', '', 'sums', 'What is 6 * 7?', 1798353180.9124947, '', 0, 'chat', '', '', '', 'answered', 1798353180.9124947);
INSERT INTO public.conversations VALUES ('926496591122b894ac1034ebef03c109', '', 'refused', 'Hello', 1798353187.6064744, '', 0, 'chat', '', '', '', 'failed', 1798353187.6064744);
INSERT INTO public.conversations VALUES ('f202531527674c9d3f6d4ff8e1902d52', '', 'mail', 'Ask Sam to lunch.', 1798353194.8052475, '', 0, 'chat', '', '', '', 'waiting', 1798353194.8052475);
INSERT INTO public.conversations VALUES ('7b20aa1451cfa949a84e10cabf0b2046', '', 'shop', 'tea', 1798353205.160515, '', 0, 'chat', '', '', '', 'waiting', 1798353205.160515);
INSERT INTO public.conversations VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', '', 'times', 'What is 6 * 7?', 1798700086.9518862, '', 0, 'chat', '', '', '', 'answered', 1798700061.1156802);
INSERT INTO public.conversations VALUES ('08b08c64fa3d19401abc7eec9f348790', '', 'letter', 'Mail Kim.', 1798700111.4574573, '', 0, 'chat', '', '', '', 'waiting', 1798700111.4574573);
INSERT INTO public.conversations VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', '', 'basket', 'jam', 1798700137.960901, '', 0, 'chat', '', '', '', 'waiting', 1798700123.6988924);
INSERT INTO public.conversations VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', '', 'desk', 'When does the tea ship?', 1798700161.0827012, '', 0, 'chat', '', '', '', 'answered', 1798700161.0827012);
INSERT INTO public.conversations VALUES ('4a46521e02d189a53a26aeca2a618cdf', '', 'streams', 'Tell a story.', 1798700180.9569633, '', 0, 'chat', '', '', '', 'answered', 1798700180.9569633);
INSERT INTO public.conversations VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', '', '08382eab8243', 'When does the tea ship?', 1798700202.2328901, '', 0, 'watched', 'teahouse', 'python desk.py', '', 'answered', 1798700202.2328901);
INSERT INTO public.conversations VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', '', 'case-5628b391ba04-0', 'Say hello', 1798700222.5142913, '', 0, 'case', '', '', '', 'answered', 1798700222.4761727);
INSERT INTO public.conversations VALUES ('9aba4bd8e50af202cb14ae463c6cb343', '', 'case-5628b391ba04-1', 'Say goodbye', 1798700222.5846343, '', 0, 'case', '', '', '', 'answered', 1798700222.561826);


--
-- Data for Name: evaluation_results; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.evaluation_results VALUES ('5628b391ba04', 1, '{"case":1,"place":"row 3","input":"Say goodbye","expected":"Goodbye","thread":"case-5628b391ba04-1","outcome":"answered","detail":"","answer":"Hello.","tools":[],"scores":[{"name":"expected","value":false,"passed":false,"comment":"The answer does not contain \"Goodbye\"."}],"seconds":0.24870014190673828,"tokens":[10,5],"cost":{"dollars":0.0,"priced":0,"unpriced":1}}');
INSERT INTO public.evaluation_results VALUES ('5628b391ba04', 0, '{"case":0,"place":"row 2","input":"Say hello","expected":"Hello","thread":"case-5628b391ba04-0","outcome":"answered","detail":"","answer":"Hello.","tools":[],"scores":[{"name":"expected","value":true,"passed":true,"comment":""}],"seconds":0.3590998649597168,"tokens":[10,5],"cost":{"dollars":0.0,"priced":0,"unpriced":1}}');


--
-- Data for Name: evaluations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.evaluations VALUES ('5628b391ba04', '', '/shop/cases.csv', 1798700222.4149642, '{"id":"5628b391ba04","file":"/shop/cases.csv","agent":"scratch, openai:scripted","started":1798700222.4149642,"cases":2,"repeat":1,"seconds":0.517521858215332,"finished":2,"passed":1}');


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
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 0, 'turn_started', '{"at":1798353180.9109,"kind":"turn_started","question":"<<attachment:217e391aa1c68807728fe66841711881:1>>","setup":{"agent":"create_agent","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 1, 'state_changed', '{"at":1798353180.9123,"kind":"state_changed","delta":[[0,4],"[\"messages\",{\"content\":\"<<attachment:217e391aa1c68807728fe66841711881:2>>\",\"id\":\"fa13e16913804e53bc75cfe2944ee062\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 2, 'graph_built', '{"at":1798353180.9216,"kind":"graph_built","shape":{"nodes":["__start__","model","tools","__end__"],"edges":[{"source":"__start__","target":"model","conditional":false,"label":""},{"source":"tools","target":"model","conditional":true,"label":"tools_to_model"},{"source":"model","target":"tools","conditional":true,"label":"model_to_tools"},{"source":"model","target":"__end__","conditional":true,"label":"model_to_tools"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 3, 'state_changed', '{"at":1798353180.9665,"kind":"state_changed","delta":[[0,5]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 4, 'step_started', '{"at":1798353180.9708,"kind":"step_started","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","node":"model","parent":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 5, 'model_started', '{"at":1798353180.9804,"kind":"model_started","call":"b0255fe81559","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","hidden":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 6, 'request_sent', '{"at":1798353181.0172,"kind":"request_sent","call":"b0255fe81559","delta":[[0,4],",{\"content\":\"It is 42.\",\"role\":\"assistant\"}",",{\"content\":\"<<attachment:217e391aa1c68807728fe66841711881:2>>\",\"role\":\"user\"}",[4,6]],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 7, 'model_replied', '{"at":1798353181.0457,"kind":"model_replied","call":"b0255fe81559","message":{"content":"A long poem about the sea.","id":"lc_run--01a2b633-d932-71c0-b00d-b0255fe81559-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798353181.0418}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 8, 'routed', '{"at":1798353181.048,"kind":"routed","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","router":"model_to_tools","returned":["__end__"]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 9, 'step_finished', '{"at":1798353181.0498,"kind":"step_finished","step":"def63f18-a81a-dbcd-7cc1-733f06eaef13","status":"done","writes":{"messages":[{"content":"A long poem about the sea.","id":"lc_run--01a2b633-d932-71c0-b00d-b0255fe81559-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 10, 'state_changed', '{"at":1798353181.0517,"kind":"state_changed","delta":[[0,5],"[\"messages\",{\"content\":\"A long poem about the sea.\",\"id\":\"lc_run--01a2b633-d932-71c0-b00d-b0255fe81559-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 1, 11, 'turn_ended', '{"at":1798353181.0527,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 0, 'turn_started', '{"at":1798353187.6056,"kind":"turn_started","question":"Hello","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 1, 'state_changed', '{"at":1798353187.6064,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Hello\",\"id\":\"35b19c7ee14a4361a321b99b6847501e\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 8, 'step_finished', '{"at":1798353205.2242,"kind":"step_finished","step":"a56d810e-5409-d887-b7ea-400483e33977","status":"paused","writes":null,"cached":false,"error":""}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 2, 'graph_built', '{"at":1798353187.6174,"kind":"graph_built","shape":{"nodes":["__start__","agent","tools","__end__"],"edges":[{"source":"__start__","target":"agent","conditional":false,"label":""},{"source":"tools","target":"agent","conditional":false,"label":""},{"source":"agent","target":"tools","conditional":true,"label":"should_continue"},{"source":"agent","target":"__end__","conditional":true,"label":"should_continue"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 3, 'state_changed', '{"at":1798353187.6376,"kind":"state_changed","delta":[[0,1]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 4, 'step_started', '{"at":1798353187.6387,"kind":"step_started","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","node":"agent","parent":""}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 5, 'model_started', '{"at":1798353187.6446,"kind":"model_started","call":"c08603f0f44e","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","hidden":false}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 6, 'request_sent', '{"at":1798353187.6702,"kind":"request_sent","call":"c08603f0f44e","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Hello\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}",",{\"type\":\"function\",\"function\":{\"name\":\"send_email\",\"description\":\"Send an email.\",\"parameters\":{\"properties\":{\"to\":{\"description\":\"The recipient''s email address.\",\"type\":\"string\"},\"subject\":{\"description\":\"The subject line.\",\"type\":\"string\"},\"body\":{\"description\":\"The message.\",\"type\":\"string\"}},\"required\":[\"to\",\"subject\",\"body\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 7, 'model_cut_off', '{"at":1798353187.6824,"kind":"model_cut_off","call":"c08603f0f44e","reason":"The key for openai:scripted is missing or was refused. Set OPENAI_API_KEY, or type one in the sidebar.","text":"","reasoning":""}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 8, 'step_finished', '{"at":1798353187.6915,"kind":"step_finished","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","status":"failed","writes":null,"cached":false,"error":"Problem: The key for openai:scripted is missing or was refused. Set OPENAI_API_KEY, or type one in the sidebar."}');
INSERT INTO public.events VALUES ('926496591122b894ac1034ebef03c109', 0, 9, 'turn_ended', '{"at":1798353187.7027,"kind":"turn_ended","outcome":"failed","message":"The key for openai:scripted is missing or was refused. Set OPENAI_API_KEY, or type one in the sidebar.","step":"8f5912ae-ae8d-c56c-ed3c-003febf2bdcd","traceback":"","output":null}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 0, 'turn_started', '{"at":1798353194.8047,"kind":"turn_started","question":"Ask Sam to lunch.","setup":{"agent":"create_agent","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":["approval"],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 1, 'state_changed', '{"at":1798353194.8052,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Ask Sam to lunch.\",\"id\":\"d93da2d988e04783b02aeffbf8fbe0c5\",\"type\":\"human\"}]"],"inside":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 2, 'graph_built', '{"at":1798353194.8168,"kind":"graph_built","shape":{"nodes":["__start__","model","tools","HumanInTheLoopMiddleware.after_model","__end__"],"edges":[{"source":"__start__","target":"model","conditional":false,"label":""},{"source":"model","target":"HumanInTheLoopMiddleware.after_model","conditional":false,"label":""},{"source":"tools","target":"model","conditional":true,"label":"tools_to_model"},{"source":"HumanInTheLoopMiddleware.after_model","target":"tools","conditional":true,"label":"model_to_tools"},{"source":"HumanInTheLoopMiddleware.after_model","target":"__end__","conditional":true,"label":"model_to_tools"},{"source":"HumanInTheLoopMiddleware.after_model","target":"model","conditional":true,"label":"model_to_tools"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 3, 'state_changed', '{"at":1798353194.8692,"kind":"state_changed","delta":[[0,1]],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 4, 'step_started', '{"at":1798353194.87,"kind":"step_started","step":"cb43d3fd-ad9f-2d5e-97db-da4647dd6470","node":"model","parent":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 5, 'model_started', '{"at":1798353194.8796,"kind":"model_started","call":"504270863e5a","step":"cb43d3fd-ad9f-2d5e-97db-da4647dd6470","hidden":false}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 6, 'request_sent', '{"at":1798353194.8908,"kind":"request_sent","call":"504270863e5a","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Ask Sam to lunch.\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}",",{\"type\":\"function\",\"function\":{\"name\":\"send_email\",\"description\":\"Send an email.\",\"parameters\":{\"properties\":{\"to\":{\"description\":\"The recipient''s email address.\",\"type\":\"string\"},\"subject\":{\"description\":\"The subject line.\",\"type\":\"string\"},\"body\":{\"description\":\"The message.\",\"type\":\"string\"}},\"required\":[\"to\",\"subject\",\"body\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:37213/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 7, 'model_replied', '{"at":1798353194.916,"kind":"model_replied","call":"504270863e5a","message":{"content":"","id":"lc_run--01a2b634-0f7a-70eb-8608-504270863e5a-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1 scripted"},"tool_calls":[{"name":"send_email","args":{"to":"sam@example.org","subject":"Lunch","body":"At noon?"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798353194.9131}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 9, 'turn_paused', '{"at":1798353205.2318,"kind":"turn_paused","interrupts":[{"id":"bff0a09a707edb4642426b999157bac9","value":{"action_requests":[{"name":"pay","args":{"amount":12}}],"review_configs":[{"action_name":"pay","allowed_decisions":["approve","reject"]}]}}]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 8, 'step_finished', '{"at":1798353194.9177,"kind":"step_finished","step":"cb43d3fd-ad9f-2d5e-97db-da4647dd6470","status":"done","writes":{"messages":[{"content":"","id":"lc_run--01a2b634-0f7a-70eb-8608-504270863e5a-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1 scripted"},"tool_calls":[{"name":"send_email","args":{"to":"sam@example.org","subject":"Lunch","body":"At noon?"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 9, 'state_changed', '{"at":1798353194.9187,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"\",\"id\":\"lc_run--01a2b634-0f7a-70eb-8608-504270863e5a-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"tool_calls\",\"normalized_finish_reason\":\"tool_call\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1 scripted\"},\"tool_calls\":[{\"name\":\"send_email\",\"args\":{\"to\":\"sam@example.org\",\"subject\":\"Lunch\",\"body\":\"At noon?\"},\"id\":\"c2_0\",\"type\":\"tool_call\"}],\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 10, 'step_started', '{"at":1798353194.9189,"kind":"step_started","step":"e50b49bd-2c97-ad60-b13e-945c9353e489","node":"HumanInTheLoopMiddleware.after_model","parent":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 11, 'step_finished', '{"at":1798353194.924,"kind":"step_finished","step":"e50b49bd-2c97-ad60-b13e-945c9353e489","status":"paused","writes":null,"cached":false,"error":""}');
INSERT INTO public.events VALUES ('f202531527674c9d3f6d4ff8e1902d52', 0, 12, 'turn_paused', '{"at":1798353194.9266,"kind":"turn_paused","interrupts":[{"id":"8be49cc8e5348ed618dc9054b0f07ff1","value":{"action_requests":[{"name":"send_email","args":{"to":"sam@example.org","subject":"Lunch","body":"At noon?"},"description":"Tool execution requires approval\n\nTool: send_email\nArgs: {''to'': ''sam@example.org'', ''subject'': ''Lunch'', ''body'': ''At noon?''}"}],"review_configs":[{"action_name":"send_email","allowed_decisions":["approve","edit","reject"]}]}}]}');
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
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 5, 'step_finished', '{"at":1798353205.2121,"kind":"step_finished","step":"d5d2fc78-16a2-b84c-ecc2-ae30d4322d30","status":"done","writes":{"basket":{"marmalade":9}},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 6, 'state_changed', '{"at":1798353205.2209,"kind":"state_changed","delta":[[0,3],"{\"basket\":{\"tea\":3,\"marmalade\":9}}"],"inside":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 1, 7, 'step_started', '{"at":1798353205.221,"kind":"step_started","step":"a56d810e-5409-d887-b7ea-400483e33977","node":"pay","parent":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 0, 'turn_started', '{"at":1798700061.104,"kind":"turn_started","question":"What is 6 * 7?","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 1, 'state_changed', '{"at":1798700061.1055,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"What is 6 * 7?\",\"id\":\"b9ed9e36f3f84195a751749619ee8e19\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 2, 'graph_built', '{"at":1798700061.1434,"kind":"graph_built","shape":{"nodes":["__start__","agent","tools","__end__"],"edges":[{"source":"__start__","target":"agent","conditional":false,"label":""},{"source":"tools","target":"agent","conditional":false,"label":""},{"source":"agent","target":"tools","conditional":true,"label":"tools"},{"source":"agent","target":"__end__","conditional":true,"label":"end"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 3, 'state_changed', '{"at":1798700061.2202,"kind":"state_changed","delta":[[0,1]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 4, 'step_started', '{"at":1798700061.2214,"kind":"step_started","step":"1b96f45b-dbb1-c4c7-577c-cd8f93336a4a","node":"agent","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 5, 'model_started', '{"at":1798700061.2345,"kind":"model_started","call":"4eda5a71b76b","step":"1b96f45b-dbb1-c4c7-577c-cd8f93336a4a","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 6, 'request_sent', '{"at":1798700061.3249,"kind":"request_sent","call":"4eda5a71b76b","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"What is 6 * 7?\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 7, 'reply_received', '{"at":1798700061.4191,"kind":"reply_received","call":"4eda5a71b76b","status":200,"content_type":"text/event-stream","body":"eJzNUEFqwzAQvPsVZo8lhLSQFnJur+kDYmO2622sRpaEtIKU4L9X65YmgZ5LQJedmZ2dUY+Cm/oEpodNDZGD/YRFDf7tg0kUogFlSX4MlsV4t6Qhu4NKKDIK69qqTKPv2ao+UTRBcZUM3hCnAu/KBdfz8UddtIKgd8V72xFa+4fqOxM9dCs1e8+ONMG85nDkmURL2aL4qBKM+zyyE/UCmKZWX1X1N9zxqtVV/lMDfAyRUyp0U5AGHuu7+qmB6WaqTdrAOJOGrtilucZl3X/N2JYxJ9zz/JchFkPpxB/YKX2vFucjZ2K90MiC9kK7nn5z755fty9tVX0Bl44AFQ==","tokens":[10,5]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 8, 'model_replied', '{"at":1798700061.4461,"kind":"model_replied","call":"4eda5a71b76b","message":{"content":"","id":"lc_run--01a2cae0-d231-738e-a1a9-4eda5a71b76b-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"tool_calls":[{"name":"calculator","args":{"expression":"6 * 7"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700061.4056,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 9, 'routed', '{"at":1798700061.4628,"kind":"routed","step":"1b96f45b-dbb1-c4c7-577c-cd8f93336a4a","router":"should_continue","returned":["tools"]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 10, 'step_finished', '{"at":1798700061.4702,"kind":"step_finished","step":"1b96f45b-dbb1-c4c7-577c-cd8f93336a4a","status":"done","writes":{"messages":[{"content":"","id":"lc_run--01a2cae0-d231-738e-a1a9-4eda5a71b76b-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"tool_calls":[{"name":"calculator","args":{"expression":"6 * 7"},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 11, 'state_changed', '{"at":1798700061.4932,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"\",\"id\":\"lc_run--01a2cae0-d231-738e-a1a9-4eda5a71b76b-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"tool_calls\",\"normalized_finish_reason\":\"tool_call\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1:46117 scripted\"},\"tool_calls\":[{\"name\":\"calculator\",\"args\":{\"expression\":\"6 * 7\"},\"id\":\"c2_0\",\"type\":\"tool_call\"}],\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 12, 'step_started', '{"at":1798700061.4989,"kind":"step_started","step":"6a4fb845-ddd3-11ff-dc70-ec97d4618a4d","node":"tools","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 13, 'tool_started', '{"at":1798700061.5011,"kind":"tool_started","call":"c2_0","step":"6a4fb845-ddd3-11ff-dc70-ec97d4618a4d","name":"calculator","args":{"expression":"6 * 7"},"tool":"","inferred":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 14, 'tool_finished', '{"at":1798700061.563,"kind":"tool_finished","call":"c2_0","message":{"content":"42","id":"bdcd120f746147c1bb95eb3feb12b93b","name":"calculator","status":"success","tool_call_id":"c2_0","type":"tool"},"cut_from":0,"replayed":false,"step":"6a4fb845-ddd3-11ff-dc70-ec97d4618a4d","returned":null,"wrote":null,"answers_used":0}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 15, 'step_finished', '{"at":1798700061.5751,"kind":"step_finished","step":"6a4fb845-ddd3-11ff-dc70-ec97d4618a4d","status":"done","writes":{"messages":[{"content":"42","id":"bdcd120f746147c1bb95eb3feb12b93b","name":"calculator","status":"success","tool_call_id":"c2_0","type":"tool"}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 16, 'state_changed', '{"at":1798700061.5888,"kind":"state_changed","delta":[[0,2],"[\"messages\",{\"content\":\"42\",\"id\":\"bdcd120f746147c1bb95eb3feb12b93b\",\"name\":\"calculator\",\"status\":\"success\",\"tool_call_id\":\"c2_0\",\"type\":\"tool\"}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 17, 'step_started', '{"at":1798700061.5944,"kind":"step_started","step":"3b13ce21-b8c3-0701-700d-264098acb769","node":"agent","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 9, 'routed', '{"at":1798700087.3242,"kind":"routed","step":"438f2ad7-e9ea-882c-c40c-8ea73ddcfb7b","router":"model_to_tools","returned":["__end__"]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 18, 'model_started', '{"at":1798700061.601,"kind":"model_started","call":"2f29db1c22b9","step":"3b13ce21-b8c3-0701-700d-264098acb769","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 19, 'request_sent', '{"at":1798700061.6135,"kind":"request_sent","call":"2f29db1c22b9","delta":[[0,2],",{\"content\":null,\"role\":\"assistant\",\"tool_calls\":[{\"type\":\"function\",\"id\":\"c2_0\",\"function\":{\"name\":\"calculator\",\"arguments\":\"{\\\"expression\\\": \\\"6 * 7\\\"}\"}}]}",",{\"content\":\"42\",\"role\":\"tool\",\"tool_call_id\":\"c2_0\"}",[2,3]],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 20, 'reply_received', '{"at":1798700061.6591,"kind":"reply_received","call":"2f29db1c22b9","status":200,"content_type":"text/event-stream","body":"eJzFkMEKwjAQRO/9ipCzFBV78awHL/oBUkpMVhtts6FZQZH8u7tF1C/Q48y+zAxxhsxSPbR3eqn0ALG764nSeDiDJbFsa6i02McOyGMobXsNF0HsAIZAnk1Z9eigEz7ZwUfxBWnRW0hs77khOLi9aGbJaOm1GAjC2LQh5ZNazEudc52Lwv13WmZx9MGntuG4hGGMIIz6p+tqltdkTjB+Vxw4kBrCCwQ5zyTiU/I5VOwTkum+2Cq/d+9Xu+26LoonjM2g+Q==","tokens":[10,5]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 21, 'model_replied', '{"at":1798700061.6731,"kind":"model_replied","call":"2f29db1c22b9","message":{"content":"It is 42.","id":"lc_run--01a2cae0-d39b-77e6-bc86-2f29db1c22b9-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700061.6541,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 22, 'routed', '{"at":1798700061.681,"kind":"routed","step":"3b13ce21-b8c3-0701-700d-264098acb769","router":"should_continue","returned":["__end__"]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 23, 'step_finished', '{"at":1798700061.6816,"kind":"step_finished","step":"3b13ce21-b8c3-0701-700d-264098acb769","status":"done","writes":{"messages":[{"content":"It is 42.","id":"lc_run--01a2cae0-d39b-77e6-bc86-2f29db1c22b9-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 24, 'state_changed', '{"at":1798700061.6908,"kind":"state_changed","delta":[[0,3],"[\"messages\",{\"content\":\"It is 42.\",\"id\":\"lc_run--01a2cae0-d39b-77e6-bc86-2f29db1c22b9-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1:46117 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 0, 25, 'turn_ended', '{"at":1798700061.7123,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":null,"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 0, 'turn_started', '{"at":1798700086.94,"kind":"turn_started","question":"<<attachment:+4f83047b1583b2eb2313289211621833:1>>","setup":{"agent":"create_agent","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false,"attachments":[{"type":"image","base64":"iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP8z4AdMOEQH6QSAM1BAQ/oQeJvAAAAAElFTkSuQmCC","mime_type":"image/png","extras":{"filename":"red.png"}}],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 1, 'state_changed', '{"at":1798700086.9442,"kind":"state_changed","delta":[[0,4],"[\"messages\",{\"content\":[{\"type\":\"text\",\"text\":\"<<attachment:+4f83047b1583b2eb2313289211621833:2>>\"},{\"type\":\"image\",\"base64\":\"iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP8z4AdMOEQH6QSAM1BAQ/oQeJvAAAAAElFTkSuQmCC\",\"mime_type\":\"image/png\",\"extras\":{\"filename\":\"red.png\"}}],\"id\":\"df14fd5235354f1cae606a1df3df28d0\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 2, 'graph_built', '{"at":1798700087.0233,"kind":"graph_built","shape":{"nodes":["__start__","model","tools","__end__"],"edges":[{"source":"__start__","target":"model","conditional":false,"label":""},{"source":"tools","target":"model","conditional":true,"label":"model"},{"source":"model","target":"tools","conditional":true,"label":"tools"},{"source":"model","target":"__end__","conditional":true,"label":"end"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 3, 'state_changed', '{"at":1798700087.0927,"kind":"state_changed","delta":[[0,5]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 4, 'step_started', '{"at":1798700087.1047,"kind":"step_started","step":"438f2ad7-e9ea-882c-c40c-8ea73ddcfb7b","node":"model","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 5, 'model_started', '{"at":1798700087.1224,"kind":"model_started","call":"15bdcaecca78","step":"438f2ad7-e9ea-882c-c40c-8ea73ddcfb7b","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 6, 'request_sent', '{"at":1798700087.1996,"kind":"request_sent","call":"15bdcaecca78","delta":[[0,4],",{\"content\":\"It is 42.\",\"role\":\"assistant\"}",",{\"content\":[{\"type\":\"text\",\"text\":\"<<attachment:+4f83047b1583b2eb2313289211621833:2>>\"}",",{\"type\":\"image_url\",\"image_url\":{\"url\":\"data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP8z4AdMOEQH6QSAM1BAQ/oQeJvAAAAAElFTkSuQmCC\"}}","],\"role\":\"user\"}",[4,5]],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 7, 'reply_received', '{"at":1798700087.2855,"kind":"reply_received","call":"15bdcaecca78","status":200,"content_type":"text/event-stream","body":"eJzFkMEKwjAQRO/9ipCzFD148SboVT9ASonJaqM1G5MtKJJ/d7eI+gV6nNmXmSHOkFmoh/ZOL5ROEPu7niiN+xNYEst2hmqLl9gDeQy17YZwFsQmMATybMrqgg564bNNPoovSIfeQmZ7xw3Bwe1FM0tGS6/FQBDGpqVK4FS+DiZBrUtpSlW5/84rLA4++Ny1HJcxjBGEUf90XcNyyOYI45fFxIHUEp4hyHkmEZ+Sz2HOPiGZ/oudl/fu3Wq7WTdV9QQ1bqMH","tokens":[10,5]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 8, 'model_replied', '{"at":1798700087.3074,"kind":"model_replied","call":"15bdcaecca78","message":{"content":"A red square.","id":"lc_run--01a2cae1-3751-7293-9582-15bdcaecca78-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700087.2711,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 10, 'step_finished', '{"at":1798700087.3254,"kind":"step_finished","step":"438f2ad7-e9ea-882c-c40c-8ea73ddcfb7b","status":"done","writes":{"messages":[{"content":"A red square.","id":"lc_run--01a2cae1-3751-7293-9582-15bdcaecca78-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 11, 'state_changed', '{"at":1798700087.3366,"kind":"state_changed","delta":[[0,5],"[\"messages\",{\"content\":\"A red square.\",\"id\":\"lc_run--01a2cae1-3751-7293-9582-15bdcaecca78-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1:46117 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 1, 12, 'turn_ended', '{"at":1798700087.3492,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":null,"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 0, 'turn_started', '{"at":1798700111.4533,"kind":"turn_started","question":"Mail Kim.","setup":{"agent":"create_agent","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator","send_email"],"middleware":["approval"],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 1, 'state_changed', '{"at":1798700111.4572,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Mail Kim.\",\"id\":\"a595fe327df5435d9d1ee00799d4656d\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 2, 'graph_built', '{"at":1798700111.4788,"kind":"graph_built","shape":{"nodes":["__start__","model","tools","HumanInTheLoopMiddleware.after_model","__end__"],"edges":[{"source":"__start__","target":"model","conditional":false,"label":""},{"source":"model","target":"HumanInTheLoopMiddleware.after_model","conditional":false,"label":""},{"source":"tools","target":"model","conditional":true,"label":"model"},{"source":"HumanInTheLoopMiddleware.after_model","target":"tools","conditional":true,"label":"tools"},{"source":"HumanInTheLoopMiddleware.after_model","target":"__end__","conditional":true,"label":"end"},{"source":"HumanInTheLoopMiddleware.after_model","target":"model","conditional":true,"label":"model"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 3, 'state_changed', '{"at":1798700111.6052,"kind":"state_changed","delta":[[0,1]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 4, 'step_started', '{"at":1798700111.6146,"kind":"step_started","step":"8142137d-42bb-c990-5217-fd9bc60bc087","node":"model","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 5, 'model_started', '{"at":1798700111.6293,"kind":"model_started","call":"a6b935ceb317","step":"8142137d-42bb-c990-5217-fd9bc60bc087","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 6, 'request_sent', '{"at":1798700111.6781,"kind":"request_sent","call":"a6b935ceb317","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Mail Kim.\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}",",{\"type\":\"function\",\"function\":{\"name\":\"send_email\",\"description\":\"Send an email.\",\"parameters\":{\"properties\":{\"to\":{\"description\":\"The recipient''s email address.\",\"type\":\"string\"},\"subject\":{\"description\":\"The subject line.\",\"type\":\"string\"},\"body\":{\"description\":\"The message.\",\"type\":\"string\"}},\"required\":[\"to\",\"subject\",\"body\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 7, 'reply_received', '{"at":1798700111.737,"kind":"reply_received","call":"a6b935ceb317","status":200,"content_type":"text/event-stream","body":"eJzNUbFqwzAQ3f0VRnMwaSFLpg7t0KHt0i0y5iJdY8WSzkgyxAT/e3V2aRLoXAIapHfv3nt30pBgW56F0WJbioC9HcWqFLQ/okoMqRZSpcj1FpMhX6l28B1TVEBIyG3r/HKk0TI/qmB6xpnSklEYM7zLDl7j6YeduQkE+yYi2yiw9g/Wkkk9NmsW+xq84gRzmweHsxt63aADY5kC4TA49Im1hJimmk9R6Due8Waqm/xnmRtlvknRGfeEJ+B8FYWDzL5SxGHOvzA+ERZ0T3pcoNdUxtb0sSRfvpHXMFZSTHezlYmHN97Etslycd7A9ab+NWOdn0OEA87f0IcsmJpEHXouP7DExeRS2Kw4cgJ7xd1Mv7l3zx/vL3VRfANFKxNG","tokens":[10,5]}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 8, 'model_replied', '{"at":1798700111.7418,"kind":"model_replied","call":"a6b935ceb317","message":{"content":"","id":"lc_run--01a2cae1-970c-74f1-98d4-a6b935ceb317-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"tool_calls":[{"name":"send_email","args":{"to":"kim@example.org","subject":"Tea","body":"It ships on Monday."},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700111.7187,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 9, 'step_finished', '{"at":1798700111.7535,"kind":"step_finished","step":"8142137d-42bb-c990-5217-fd9bc60bc087","status":"done","writes":{"messages":[{"content":"","id":"lc_run--01a2cae1-970c-74f1-98d4-a6b935ceb317-0","response_metadata":{"model_provider":"openai","finish_reason":"tool_calls","normalized_finish_reason":"tool_call","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"tool_calls":[{"name":"send_email","args":{"to":"kim@example.org","subject":"Tea","body":"It ships on Monday."},"id":"c2_0","type":"tool_call"}],"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 3, 'state_changed', '{"at":1798700138.7306,"kind":"state_changed","delta":[[0,2],"[\"messages\",{\"content\":\"shortbread\",\"id\":\"83c07260df664261b94fe60e7d504759\",\"type\":\"human\"}]",[2,3]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 4, 'step_started', '{"at":1798700138.7422,"kind":"step_started","step":"af80b0be-a7d9-3a8b-617b-0fff3475345b","node":"order","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 10, 'state_changed', '{"at":1798700111.7609,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"\",\"id\":\"lc_run--01a2cae1-970c-74f1-98d4-a6b935ceb317-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"tool_calls\",\"normalized_finish_reason\":\"tool_call\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1:46117 scripted\"},\"tool_calls\":[{\"name\":\"send_email\",\"args\":{\"to\":\"kim@example.org\",\"subject\":\"Tea\",\"body\":\"It ships on Monday.\"},\"id\":\"c2_0\",\"type\":\"tool_call\"}],\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 11, 'step_started', '{"at":1798700111.764,"kind":"step_started","step":"02c23e60-62f2-8172-ce6e-40cf4d8057fc","node":"HumanInTheLoopMiddleware.after_model","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 12, 'step_finished', '{"at":1798700111.7717,"kind":"step_finished","step":"02c23e60-62f2-8172-ce6e-40cf4d8057fc","status":"paused","writes":null,"cached":false,"error":""}');
INSERT INTO public.events VALUES ('08b08c64fa3d19401abc7eec9f348790', 0, 13, 'turn_paused', '{"at":1798700111.9106,"kind":"turn_paused","interrupts":[{"id":"1481624204b10fb8084c2f9cf5748e93","value":{"action_requests":[{"name":"send_email","args":{"to":"kim@example.org","subject":"Tea","body":"It ships on Monday."},"description":"Tool execution requires approval\n\nTool: send_email\nArgs: {''to'': ''kim@example.org'', ''subject'': ''Tea'', ''body'': ''It ships on Monday.''}"}],"review_configs":[{"action_name":"send_email","allowed_decisions":["approve","edit","reject"]}]},"step":"02c23e60-62f2-8172-ce6e-40cf4d8057fc","node":"HumanInTheLoopMiddleware.after_model","response_schema":null}]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 0, 'turn_started', '{"at":1798700123.6875,"kind":"turn_started","question":"jam","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"graph","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 1, 'state_changed', '{"at":1798700123.6977,"kind":"state_changed","delta":[],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 2, 'graph_built', '{"at":1798700124.2932,"kind":"graph_built","shape":{"nodes":["__start__","order","pay","__end__"],"edges":[{"source":"__start__","target":"order","conditional":false,"label":""},{"source":"order","target":"pay","conditional":false,"label":""},{"source":"pay","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 3, 'state_changed', '{"at":1798700124.3539,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"jam\",\"id\":\"9dd005f64bef44f09ef914e3d7bd4ba3\",\"type\":\"human\"}]","{\"basket\":{}}"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 4, 'step_started', '{"at":1798700124.3685,"kind":"step_started","step":"8d9b6836-cc8d-207c-fd0f-0db673b3f662","node":"order","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 5, 'memory_used', '{"at":1798700124.3752,"kind":"memory_used","step":"8d9b6836-cc8d-207c-fd0f-0db673b3f662","tool":"","action":"put","namespace":["orders"],"key":"jam","value":{"price":3},"query":{},"found":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 6, 'step_finished', '{"at":1798700124.389,"kind":"step_finished","step":"8d9b6836-cc8d-207c-fd0f-0db673b3f662","status":"done","writes":{"basket":{"jam":3}},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 7, 'state_changed', '{"at":1798700124.4194,"kind":"state_changed","delta":[[0,1],"[\"basket\",\"jam\",3]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 8, 'step_started', '{"at":1798700124.4195,"kind":"step_started","step":"c2fabedc-d62d-0526-3808-e196e4945b82","node":"pay","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 9, 'memory_used', '{"at":1798700124.4285,"kind":"memory_used","step":"c2fabedc-d62d-0526-3808-e196e4945b82","tool":"","action":"search","namespace":["orders"],"key":"","value":null,"query":{},"found":[{"namespace":["orders"],"key":"tea","value":{"price":3},"created_at":"2026-12-31T06:55:24.279026+00:00","updated_at":"2026-12-31T06:55:24.279026+00:00","score":null},{"namespace":["orders"],"key":"marmalade","value":{"price":9},"created_at":"2026-12-31T06:55:24.279310+00:00","updated_at":"2026-12-31T06:55:24.279310+00:00","score":null},{"namespace":["orders"],"key":"jam","value":{"price":3},"created_at":"2026-12-31T06:55:24.386692+00:00","updated_at":"2026-12-31T06:55:24.386692+00:00","score":null}]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 10, 'step_finished', '{"at":1798700124.4419,"kind":"step_finished","step":"c2fabedc-d62d-0526-3808-e196e4945b82","status":"done","writes":{"messages":[{"content":"Paid 3 for jam and marmalade and tea.","id":"lc_a529e801-9bd6-4912-8840-6ba120921010","type":"ai"}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 11, 'state_changed', '{"at":1798700124.4545,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"Paid 3 for jam and marmalade and tea.\",\"id\":\"lc_a529e801-9bd6-4912-8840-6ba120921010\",\"type\":\"ai\"}]",[1,2]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 12, 'turn_ended', '{"at":1798700124.4623,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":{"content":"Paid 3 for jam and marmalade and tea.","id":"lc_a529e801-9bd6-4912-8840-6ba120921010","type":"ai"},"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 0, 'turn_started', '{"at":1798700137.9427,"kind":"turn_started","question":"shortbread","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"graph","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 1, 'state_changed', '{"at":1798700137.9607,"kind":"state_changed","delta":[[0,3]],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 2, 'graph_built', '{"at":1798700138.649,"kind":"graph_built","shape":{"nodes":["__start__","order","pay","__end__"],"edges":[{"source":"__start__","target":"order","conditional":false,"label":""},{"source":"order","target":"pay","conditional":false,"label":""},{"source":"pay","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 12, 'turn_ended', '{"at":1798700222.8725,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":null,"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 5, 'memory_used', '{"at":1798700138.7799,"kind":"memory_used","step":"af80b0be-a7d9-3a8b-617b-0fff3475345b","tool":"","action":"put","namespace":["orders"],"key":"shortbread","value":{"price":10},"query":{},"found":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 6, 'step_finished', '{"at":1798700138.8003,"kind":"step_finished","step":"af80b0be-a7d9-3a8b-617b-0fff3475345b","status":"done","writes":{"basket":{"shortbread":10}},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 7, 'state_changed', '{"at":1798700138.8392,"kind":"state_changed","delta":[[0,4],"[\"basket\",\"shortbread\",10]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 8, 'step_started', '{"at":1798700138.8394,"kind":"step_started","step":"c012786b-1e0e-24a8-128a-af5f4079067b","node":"pay","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 9, 'step_finished', '{"at":1798700138.8492,"kind":"step_finished","step":"c012786b-1e0e-24a8-128a-af5f4079067b","status":"paused","writes":null,"cached":false,"error":""}');
INSERT INTO public.events VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 10, 'turn_paused', '{"at":1798700138.8753,"kind":"turn_paused","interrupts":[{"id":"953792caa0f52bfbe466b3f5d0ef1b7e","value":{"action_requests":[{"name":"pay","args":{"amount":13}}],"review_configs":[{"action_name":"pay","allowed_decisions":["approve","reject"]}]},"step":"c012786b-1e0e-24a8-128a-af5f4079067b","node":"pay","response_schema":null}]}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 0, 'turn_started', '{"at":1798700161.0816,"kind":"turn_started","question":"When does the tea ship?","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"graph","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 1, 'state_changed', '{"at":1798700161.0821,"kind":"state_changed","delta":[],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 2, 'graph_built', '{"at":1798700161.8385,"kind":"graph_built","shape":{"nodes":["__start__","answer","__end__"],"edges":[{"source":"__start__","target":"answer","conditional":false,"label":""},{"source":"answer","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 3, 'state_changed', '{"at":1798700161.8974,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"When does the tea ship?\",\"id\":\"cb70be98010a48ff967ca9a92fdd0264\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 4, 'step_started', '{"at":1798700161.9086,"kind":"step_started","step":"7fad7704-e962-5e3c-ac64-6a7427029171","node":"answer","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 5, 'model_started', '{"at":1798700162.9735,"kind":"model_started","call":"41aa32a7c22a","step":"7fad7704-e962-5e3c-ac64-6a7427029171","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 6, 'request_sent', '{"at":1798700163.061,"kind":"request_sent","call":"41aa32a7c22a","delta":["{\"model\":null,\"stream\":true,\"messages\":[{\"content\":\"Tea ships on Monday.\",\"role\":\"system\"}",",{\"content\":\"When does the tea ship?\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true}}"],"url":"http://127.0.0.1:46117/openai/deployments/large/chat/completions?api-version=2024-10-21","replayed":false}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 7, 'reply_received', '{"at":1798700163.1262,"kind":"reply_received","call":"41aa32a7c22a","status":200,"content_type":"text/event-stream","body":"eJzFkLEOwjAMRPd+RZUZVTCwdIYR+ABUVSExNFDsqDESFcq/Y1cI+AIY7/xyd4q3bOvyYYI3dWkGiP1oZqWhwxkcq+U6y5Wja+yBA2HluhteFHEDWAZ9Nhd1JQ+98skNIaqvSEfBQRJ7Lw3o4f6ihWVrtNcRMuDUtMNyQ+jtWJmcm1wU/r/bsohjwJC6VuIS4RTBFM1P1zUib8meYPqvOEggt0wXQD0vNOJT8jksxWdi23+xy/zevV/ttuumKJ4xF6H/","tokens":[10,5]}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 8, 'model_replied', '{"at":1798700163.1463,"kind":"model_replied","call":"41aa32a7c22a","message":{"content":"On Monday.","id":"lc_run--01a2cae2-5f9a-7385-b11b-41aa32a7c22a","response_metadata":{"finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","model_provider":"openai"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700163.1097,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 9, 'step_finished', '{"at":1798700163.1609,"kind":"step_finished","step":"7fad7704-e962-5e3c-ac64-6a7427029171","status":"done","writes":{"messages":[{"content":"On Monday.","id":"lc_run--01a2cae2-5f9a-7385-b11b-41aa32a7c22a","response_metadata":{"finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","model_provider":"openai"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 10, 'state_changed', '{"at":1798700163.1812,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"On Monday.\",\"id\":\"lc_run--01a2cae2-5f9a-7385-b11b-41aa32a7c22a\",\"response_metadata\":{\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"model_provider\":\"openai\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, 11, 'turn_ended', '{"at":1798700163.1831,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":{"content":"On Monday.","id":"lc_run--01a2cae2-5f9a-7385-b11b-41aa32a7c22a","response_metadata":{"finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","model_provider":"openai"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 0, 'turn_started', '{"at":1798700180.9472,"kind":"turn_started","question":"Tell a story.","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"streams","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 1, 'state_changed', '{"at":1798700180.9559,"kind":"state_changed","delta":[],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 1, 'state_changed', '{"at":1798700222.5845,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Say goodbye\",\"id\":\"e5f62d045bc94ac29acf1798bce7f9db\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 2, 'graph_built', '{"at":1798700181.6989,"kind":"graph_built","shape":{"nodes":["__start__","stream","__end__"],"edges":[{"source":"__start__","target":"stream","conditional":false,"label":""},{"source":"stream","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 3, 'state_changed', '{"at":1798700181.7816,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Tell a story.\",\"id\":\"63fc8684b1674f6cb02c17f39d05a63f\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 4, 'step_started', '{"at":1798700181.7962,"kind":"step_started","step":"c65fa07a-c331-a514-877f-7ced02ee658f","node":"stream","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 5, 'model_started', '{"at":1798700182.7935,"kind":"model_started","call":"29827e2e08c7","step":"c65fa07a-c331-a514-877f-7ced02ee658f","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 6, 'request_sent', '{"at":1798700182.8631,"kind":"request_sent","call":"29827e2e08c7","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"Tell a story.\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true}}"],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 7, 'reply_received', '{"at":1798700182.9797,"kind":"reply_received","call":"29827e2e08c7","status":200,"content_type":"text/event-stream","body":"eJzNkLFuwzAMRHd/haC5MJIhS+Z2TT4gMAyFYmslNilYNJCi0L+XNIqmX1B4vOPT3UExSDi6L5+iPzo/Yx4//YvzfL0hiFkwBGmBpzyiJKYWhoXuhsCMQdCe7VRNHHE0vsCcsvmGDJwAi9oXbaCIjx9aWQneeoFJkNamMwE6X2tXmyZuZ9aSmTY4KzhJE7bbGFZVvCdKZeg1rjCtEcLZ/+u6TuVSwgeun5VnDZRe+I5k571FPEueh4P6whLGP+yh/u6+vJ5Pb13TfANr6P97","tokens":[10,5]}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 8, 'model_replied', '{"at":1798700182.9974,"kind":"model_replied","call":"29827e2e08c7","message":{"content":"Once upon a time.","id":"lc_run--01a2cae2-ad08-756a-b02d-29827e2e08c7","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted"},"type":"AIMessageChunk","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700182.9304,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 9, 'step_finished', '{"at":1798700183.0166,"kind":"step_finished","step":"c65fa07a-c331-a514-877f-7ced02ee658f","status":"done","writes":{"messages":[{"content":"Once upon a time.","id":"lc_4222453e-1dbf-4046-98b5-f4dee53f5676","type":"ai"}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 10, 'state_changed', '{"at":1798700183.045,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"Once upon a time.\",\"id\":\"lc_4222453e-1dbf-4046-98b5-f4dee53f5676\",\"type\":\"ai\"}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 11, 'turn_ended', '{"at":1798700183.0554,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":{"content":"Once upon a time.","id":"lc_4222453e-1dbf-4046-98b5-f4dee53f5676","type":"ai"},"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 0, 'turn_started', '{"at":1798700202.1217,"kind":"turn_started","question":"When does the tea ship?","setup":{"agent":"scratch","model":"local","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":[],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"LangGraph","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 1, 'state_changed', '{"at":1798700202.1217,"kind":"state_changed","delta":[],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 2, 'graph_built', '{"at":1798700202.1439,"kind":"graph_built","shape":{"nodes":["__start__","answer","__end__"],"edges":[{"source":"__start__","target":"answer","conditional":false,"label":""},{"source":"answer","target":"__end__","conditional":false,"label":""}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 3, 'state_changed', '{"at":1798700202.1865,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"When does the tea ship?\",\"id\":\"32c0dc0f-62a3-4b3c-ac8a-c6d351791003\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 4, 'step_started', '{"at":1798700202.2038,"kind":"step_started","step":"39039b8f-055d-4457-dcfa-c0e58b3d88f7","node":"answer","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 5, 'model_started', '{"at":1798700203.3724,"kind":"model_started","call":"6b91ca6fbf44","step":"39039b8f-055d-4457-dcfa-c0e58b3d88f7","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 6, 'request_sent', '{"at":1798700203.4093,"kind":"request_sent","call":"6b91ca6fbf44","delta":["{\"model\":null,\"stream\":false,\"messages\":[{\"content\":\"Tea ships on Monday.\",\"role\":\"system\"}",",{\"content\":\"When does the tea ship?\",\"role\":\"user\"}]}"],"url":"http://127.0.0.1:46117/openai/deployments/large/chat/completions?api-version=2024-10-21","replayed":false}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 7, 'reply_received', '{"at":1798700203.4367,"kind":"reply_received","call":"6b91ca6fbf44","status":200,"content_type":"application/json","body":"eJxNjcEKwkAMRH+l5CxSD734D+IHiJSlG21wN1k2EZSy/27ag3qbzJvMLJAlYoJjBzpVKoYRdh1Ms9CE6vZlAeKIL5e9g4yq4Y5+LVAlrQKCKqkFtu1T2NCl+2fuTsIxvPfQnNyISeexYlDhbdCkQLs6en47S5VcbDR5IK/zh37rzCWhkfAPDO6bWEh/2aG1D2n5RBM=","tokens":[10,5]}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 8, 'model_replied', '{"at":1798700203.4695,"kind":"model_replied","call":"6b91ca6fbf44","message":{"additional_kwargs":{"refusal":null},"content":"On Monday.","id":"lc_run--01a2cae2-fd69-7662-aac9-6b91ca6fbf44-0","response_metadata":{"token_usage":{"completion_tokens":5,"prompt_tokens":10,"total_tokens":15,"completion_tokens_details":null,"prompt_tokens_details":null},"model_provider":"openai","model_name":"scripted","system_fingerprint":null,"id":null,"finish_reason":"stop","logprobs":null,"normalized_finish_reason":"stop","content_filter_results":{}},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":null,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 0, 'turn_started', '{"at":1798700222.5844,"kind":"turn_started","question":"Say goodbye","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 9, 'step_finished', '{"at":1798700203.4706,"kind":"step_finished","step":"39039b8f-055d-4457-dcfa-c0e58b3d88f7","status":"done","writes":{"messages":[{"additional_kwargs":{"refusal":null},"content":"On Monday.","id":"lc_run--01a2cae2-fd69-7662-aac9-6b91ca6fbf44-0","response_metadata":{"token_usage":{"completion_tokens":5,"prompt_tokens":10,"total_tokens":15,"completion_tokens_details":null,"prompt_tokens_details":null},"model_provider":"openai","model_name":"scripted","system_fingerprint":null,"id":null,"finish_reason":"stop","logprobs":null,"normalized_finish_reason":"stop","content_filter_results":{}},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 10, 'state_changed', '{"at":1798700203.4712,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"additional_kwargs\":{\"refusal\":null},\"content\":\"On Monday.\",\"id\":\"lc_run--01a2cae2-fd69-7662-aac9-6b91ca6fbf44-0\",\"response_metadata\":{\"token_usage\":{\"completion_tokens\":5,\"prompt_tokens\":10,\"total_tokens\":15,\"completion_tokens_details\":null,\"prompt_tokens_details\":null},\"model_provider\":\"openai\",\"model_name\":\"scripted\",\"system_fingerprint\":null,\"id\":null,\"finish_reason\":\"stop\",\"logprobs\":null,\"normalized_finish_reason\":\"stop\",\"content_filter_results\":{}},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 0, 11, 'turn_ended', '{"at":1798700203.4888,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":{"additional_kwargs":{"refusal":null},"content":"On Monday.","id":"lc_run--01a2cae2-fd69-7662-aac9-6b91ca6fbf44-0","response_metadata":{"token_usage":{"completion_tokens":5,"prompt_tokens":10,"total_tokens":15,"completion_tokens_details":null,"prompt_tokens_details":null},"model_provider":"openai","model_name":"scripted","system_fingerprint":null,"id":null,"finish_reason":"stop","logprobs":null,"normalized_finish_reason":"stop","content_filter_results":{}},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"removed":[],"withdrawn":false}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 0, 'turn_started', '{"at":1798700222.5134,"kind":"turn_started","question":"Say hello","setup":{"agent":"scratch","model":"openai:scripted","system_prompt":"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.","tools":["calculator"],"middleware":[],"needs_approval":null,"summarize_at":2000,"graph":"","context":""},"retry":false,"holds_answers":false,"attachments":[],"guard":{"tools":[],"calls":[],"cleared":[],"steps":[]},"closes_calls":false}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 1, 'state_changed', '{"at":1798700222.5141,"kind":"state_changed","delta":["[\"messages\",{\"content\":\"Say hello\",\"id\":\"ecad3cf38a4c4d4c902095c742c4fa93\",\"type\":\"human\"}]"],"base":"","inside":"","graph":"","seed":true,"revised":[]}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 2, 'graph_built', '{"at":1798700222.5333,"kind":"graph_built","shape":{"nodes":["__start__","agent","tools","__end__"],"edges":[{"source":"__start__","target":"agent","conditional":false,"label":""},{"source":"tools","target":"agent","conditional":false,"label":""},{"source":"agent","target":"tools","conditional":true,"label":"tools"},{"source":"agent","target":"__end__","conditional":true,"label":"end"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 3, 'state_changed', '{"at":1798700222.599,"kind":"state_changed","delta":[[0,1]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 4, 'step_started', '{"at":1798700222.6025,"kind":"step_started","step":"dd768104-331f-2413-8b42-e2597c69eb03","node":"agent","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 5, 'model_started', '{"at":1798700222.6362,"kind":"model_started","call":"ad7329c40bbd","step":"dd768104-331f-2413-8b42-e2597c69eb03","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 6, 'request_sent', '{"at":1798700222.6995,"kind":"request_sent","call":"ad7329c40bbd","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Say hello\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 7, 'reply_received', '{"at":1798700222.8046,"kind":"reply_received","call":"ad7329c40bbd","status":200,"content_type":"text/event-stream","body":"eJzFkMEKwjAQRO/9ipKzFD148azgST9ASonJamPTbEhWUCT/7m4R9Qv0OLMvM0OsJr2qH8pZtapVgujvalYrPF7AkFim19QYHKMHchga01/DIIhJoAnk2ZzViBa88NkkF8UXpEdnILN94IZg4faimSWtpNdgIAhT0xa8x0aV0paqsv/dVVicXHC57zguY5giCKP66bqW5TXrM0x/FRMHUkc4QJDzQiI+JZ/Dkn1C0v6LXZb37sN6v9u0VfUEmiagrg==","tokens":[10,5]}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 8, 'model_replied', '{"at":1798700222.82,"kind":"model_replied","call":"ad7329c40bbd","message":{"content":"Hello.","id":"lc_run--01a2cae3-48ab-7111-bd94-ad7329c40bbd-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700222.8016,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 9, 'routed', '{"at":1798700222.8409,"kind":"routed","step":"dd768104-331f-2413-8b42-e2597c69eb03","router":"should_continue","returned":["__end__"]}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 10, 'step_finished', '{"at":1798700222.8413,"kind":"step_finished","step":"dd768104-331f-2413-8b42-e2597c69eb03","status":"done","writes":{"messages":[{"content":"Hello.","id":"lc_run--01a2cae3-48ab-7111-bd94-ad7329c40bbd-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('dba09a363be246e1a7ae6d6db4a04ff5', 0, 11, 'state_changed', '{"at":1798700222.8535,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"Hello.\",\"id\":\"lc_run--01a2cae3-48ab-7111-bd94-ad7329c40bbd-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1:46117 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 2, 'graph_built', '{"at":1798700222.6083,"kind":"graph_built","shape":{"nodes":["__start__","agent","tools","__end__"],"edges":[{"source":"__start__","target":"agent","conditional":false,"label":""},{"source":"tools","target":"agent","conditional":false,"label":""},{"source":"agent","target":"tools","conditional":true,"label":"tools"},{"source":"agent","target":"__end__","conditional":true,"label":"end"}],"entrypoints":[],"wrappers":[]}}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 3, 'state_changed', '{"at":1798700222.6393,"kind":"state_changed","delta":[[0,1]],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 4, 'step_started', '{"at":1798700222.6396,"kind":"step_started","step":"15d1d648-49f4-544d-aae9-24ea7d791a20","node":"agent","parent":"","graph":"","caller":""}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 5, 'model_started', '{"at":1798700222.6711,"kind":"model_started","call":"b162f5823d98","step":"15d1d648-49f4-544d-aae9-24ea7d791a20","hidden":false,"tool":"","structured":false,"embedding":false}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 6, 'request_sent', '{"at":1798700222.7141,"kind":"request_sent","call":"b162f5823d98","delta":["{\"model\":\"scripted\",\"stream\":true,\"messages\":[{\"content\":\"You are a helpful assistant. Use a tool when the question needs one. Keep your answers short.\",\"role\":\"system\"}",",{\"content\":\"Say goodbye\",\"role\":\"user\"}","],\"stream_options\":{\"include_usage\":true},\"tools\":[{\"type\":\"function\",\"function\":{\"name\":\"calculator\",\"description\":\"Calculate the value of a math expression.\",\"parameters\":{\"properties\":{\"expression\":{\"description\":\"Numbers with + - * / ** and sqrt().\",\"type\":\"string\"}},\"required\":[\"expression\"],\"type\":\"object\"}}}]}"],"url":"http://127.0.0.1:46117/v1/chat/completions","replayed":false}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 7, 'reply_received', '{"at":1798700222.7963,"kind":"reply_received","call":"b162f5823d98","status":200,"content_type":"text/event-stream","body":"eJzFkMEKwjAQRO/9ipKzFD148azgST9ASonJamPTbEhWUCT/7m4R9Qv0OLMvM0OsJr2qH8pZtapVgujvalYrPF7AkFim19QYHKMHchga01/DIIhJoAnk2ZzViBa88NkkF8UXpEdnILN94IZg4faimSWtpNdgIAhT0xa8x0aV0paqsv/dVVicXHC57zguY5giCKP66bqW5TXrM0x/FRMHUkc4QJDzQiI+JZ/Dkn1C0v6LXZb37sN6v9u0VfUEmiagrg==","tokens":[10,5]}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 8, 'model_replied', '{"at":1798700222.8172,"kind":"model_replied","call":"b162f5823d98","message":{"content":"Hello.","id":"lc_run--01a2cae3-48ce-711b-8e5e-b162f5823d98-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}},"first_token":1798700222.7846,"repeats_tokens":false}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 9, 'routed', '{"at":1798700222.8219,"kind":"routed","step":"15d1d648-49f4-544d-aae9-24ea7d791a20","router":"should_continue","returned":["__end__"]}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 10, 'step_finished', '{"at":1798700222.8226,"kind":"step_finished","step":"15d1d648-49f4-544d-aae9-24ea7d791a20","status":"done","writes":{"messages":[{"content":"Hello.","id":"lc_run--01a2cae3-48ce-711b-8e5e-b162f5823d98-0","response_metadata":{"model_provider":"openai","finish_reason":"stop","normalized_finish_reason":"stop","model_name":"scripted","origin":"127.0.0.1:46117 scripted"},"type":"ai","usage_metadata":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_token_details":{},"output_token_details":{}}}]},"cached":false,"error":""}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 11, 'state_changed', '{"at":1798700222.8235,"kind":"state_changed","delta":[[0,1],"[\"messages\",{\"content\":\"Hello.\",\"id\":\"lc_run--01a2cae3-48ce-711b-8e5e-b162f5823d98-0\",\"response_metadata\":{\"model_provider\":\"openai\",\"finish_reason\":\"stop\",\"normalized_finish_reason\":\"stop\",\"model_name\":\"scripted\",\"origin\":\"127.0.0.1:46117 scripted\"},\"type\":\"ai\",\"usage_metadata\":{\"input_tokens\":10,\"output_tokens\":5,\"total_tokens\":15,\"input_token_details\":{},\"output_token_details\":{}}}]"],"base":"","inside":"","graph":"","seed":false,"revised":[]}');
INSERT INTO public.events VALUES ('9aba4bd8e50af202cb14ae463c6cb343', 0, 12, 'turn_ended', '{"at":1798700222.8331,"kind":"turn_ended","outcome":"answered","message":"","step":"","traceback":"","output":null,"answer":null,"removed":[],"withdrawn":false}');


--
-- Data for Name: glassloop; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.glassloop VALUES (2);


--
-- Data for Name: preferences; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.preferences VALUES ('', 'system_prompt', '{"value": "Be brief.", "option": null}');


--
-- Data for Name: search; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.search VALUES ('77f6504ccc9cb61bcd7c531bc93d067d', 'in:chat what is 6 7 agent node:agent calculator c2 0 tool call tools node:tools tool:calculator 42 it sum this up the tide comes in and goes out model node:model a long poem about sea', DEFAULT);
INSERT INTO public.search VALUES ('926496591122b894ac1034ebef03c109', 'in:chat hello agent node:agent problem the key for openai scripted is missing or was refused set api type one in sidebar error:problem error:the error:key error:for error:openai error:scripted error:is error:missing error:or error:was error:refused error:set error:api error:type error:one error:in error:sidebar', DEFAULT);
INSERT INTO public.search VALUES ('f202531527674c9d3f6d4ff8e1902d52', 'in:chat ask sam to lunch model node:model send email example org at noon c2 0 tool call humanintheloopmiddleware after node:humanintheloopmiddleware node:after 8be49cc8e5348ed618dc9054b0f07ff1 execution requires approval args subject body approve edit reject', DEFAULT);
INSERT INTO public.search VALUES ('7b20aa1451cfa949a84e10cabf0b2046', 'in:chat tea order node:order 3 pay node:pay paid for marmalade 9 bff0a09a707edb4642426b999157bac9 12 approve reject', DEFAULT);
INSERT INTO public.search VALUES ('790e6a2a7a235ec86a00bf2831e0f6b9', 'in:chat what is in the picture kettle sings at dawn model node:model a red square 6 7 agent node:agent calculator c2 0 tool call tools node:tools tool:calculator 42 it', DEFAULT);
INSERT INTO public.search VALUES ('08b08c64fa3d19401abc7eec9f348790', 'in:chat mail kim model node:model send email example org tea it ships on monday c2 0 tool call humanintheloopmiddleware after node:humanintheloopmiddleware node:after 1481624204b10fb8084c2f9cf5748e93 execution requires approval args to subject body approve edit reject 02c23e60 62f2 8172 ce6e 40cf4d8057fc', DEFAULT);
INSERT INTO public.search VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 'in:chat shortbread order node:order 10 pay node:pay 953792caa0f52bfbe466b3f5d0ef1b7e 13 approve reject c012786b 1e0e 24a8 128a af5f4079067b jam 3 paid for and marmalade tea', DEFAULT);
INSERT INTO public.search VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 'in:chat when does the tea ship answer node:answer on monday', DEFAULT);
INSERT INTO public.search VALUES ('4a46521e02d189a53a26aeca2a618cdf', 'in:chat tell a story stream node:stream once upon time lc run 01a2cae2 ad08 756a b02d 29827e2e08c7 openai stop scripted aimessagechunk 10 5 15', DEFAULT);
INSERT INTO public.search VALUES ('1c0f58567f2bd1d5e2959f3ee015b88b', 'in:watched when does the tea ship answer node:answer on monday', DEFAULT);


--
-- Data for Name: starts; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: step_starts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.step_starts VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, '', '1f204e72-72be-63e4-8746-7d975fb21db0');
INSERT INTO public.step_starts VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, '8d9b6836-cc8d-207c-fd0f-0db673b3f662', '1f204e72-7359-60d1-be9a-e404f69c01a9');
INSERT INTO public.step_starts VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 0, 'c2fabedc-d62d-0526-3808-e196e4945b82', '1f204e72-73d5-6b23-bff8-c8d4b6175c8a');
INSERT INTO public.step_starts VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, '', '1f204e72-fbb9-60c6-bb98-6d249231cb85');
INSERT INTO public.step_starts VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 'af80b0be-a7d9-3a8b-617b-0fff3475345b', '1f204e72-fc6d-64b6-89c6-41331fb4aae7');
INSERT INTO public.step_starts VALUES ('a0805a9d9813c8bcb2bdd7db3c788019', 1, 'c012786b-1e0e-24a8-128a-af5f4079067b', '1f204e72-fd5a-672a-84e5-e6ee4420086d');
INSERT INTO public.step_starts VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, '', '1f204e73-d8d9-67a9-901b-4c6c20911bc4');
INSERT INTO public.step_starts VALUES ('c4dc7aef4b6a9095f0b70e59f8f31973', 0, '7fad7704-e962-5e3c-ac64-6a7427029171', '1f204e73-d95b-6b2d-b738-fe5da8db334b');
INSERT INTO public.step_starts VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, '', '1f204e74-9631-6a0d-b656-9613963bfb75');
INSERT INTO public.step_starts VALUES ('4a46521e02d189a53a26aeca2a618cdf', 0, 'c65fa07a-c331-a514-877f-7ced02ee658f', '1f204e74-9705-6757-b9c2-3b25cfc2859f');


--
-- Data for Name: store; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.store VALUES ('e3b0c44298fc1c14.67b4212a-00fd-42b4-bb51-6b338b4e5132.orders', 'shortbread', '{"key": "shortbread", "json": "{\"price\":10}", "index": null, "created": 1798700138.7874992, "updated": 1798700138.7874992, "vectors": {}, "namespace": ["orders"]}', '2026-12-31 06:57:33.161953+00', '2026-12-31 06:57:33.161953+00', NULL, NULL);
INSERT INTO public.store VALUES ('e3b0c44298fc1c14.67b4212a-00fd-42b4-bb51-6b338b4e5132.orders', 'tea', '{"key": "tea", "json": "{\"price\": 3}", "index": null, "created": 1798700124.2790256, "updated": 1798700124.2790256, "namespace": ["orders"]}', '2026-12-31 06:57:33.170581+00', '2026-12-31 06:57:33.170581+00', NULL, NULL);
INSERT INTO public.store VALUES ('e3b0c44298fc1c14.67b4212a-00fd-42b4-bb51-6b338b4e5132.orders', 'marmalade', '{"key": "marmalade", "json": "{\"price\": 9}", "index": null, "created": 1798700124.2793097, "updated": 1798700124.2793097, "namespace": ["orders"]}', '2026-12-31 06:57:33.177107+00', '2026-12-31 06:57:33.177107+00', NULL, NULL);
INSERT INTO public.store VALUES ('e3b0c44298fc1c14.adopted', '67b4212a-00fd-42b4-bb51-6b338b4e5132.jsonl', '{"key": "67b4212a-00fd-42b4-bb51-6b338b4e5132.jsonl", "created": 1798700124.2794864, "updated": 1798700124.2794864, "namespace": []}', '2026-12-31 06:57:33.180857+00', '2026-12-31 06:57:33.180857+00', NULL, NULL);
INSERT INTO public.store VALUES ('e3b0c44298fc1c14.67b4212a-00fd-42b4-bb51-6b338b4e5132.orders', 'jam', '{"key": "jam", "json": "{\"price\":3}", "index": null, "created": 1798700124.3866916, "updated": 1798700124.3866916, "vectors": {}, "namespace": ["orders"]}', '2026-12-31 06:57:33.187728+00', '2026-12-31 06:57:33.187728+00', NULL, NULL);


--
-- Data for Name: store_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.store_migrations VALUES (0);
INSERT INTO public.store_migrations VALUES (1);
INSERT INTO public.store_migrations VALUES (2);
INSERT INTO public.store_migrations VALUES (3);


--
-- Name: attachment_uses attachment_uses_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.attachment_uses
    ADD CONSTRAINT attachment_uses_pkey PRIMARY KEY (conversation, hash);


--
-- Name: attachments attachments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (hash);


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
-- Name: evaluation_results evaluation_results_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.evaluation_results
    ADD CONSTRAINT evaluation_results_pkey PRIMARY KEY (evaluation, number);


--
-- Name: evaluations evaluations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.evaluations
    ADD CONSTRAINT evaluations_pkey PRIMARY KEY (key);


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
-- Name: preferences preferences_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.preferences
    ADD CONSTRAINT preferences_pkey PRIMARY KEY (owner, name);


--
-- Name: search search_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search
    ADD CONSTRAINT search_pkey PRIMARY KEY (conversation);


--
-- Name: starts starts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.starts
    ADD CONSTRAINT starts_pkey PRIMARY KEY (owner, id);


--
-- Name: step_starts step_starts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.step_starts
    ADD CONSTRAINT step_starts_pkey PRIMARY KEY (conversation, turn, step);


--
-- Name: store_migrations store_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.store_migrations
    ADD CONSTRAINT store_migrations_pkey PRIMARY KEY (v);


--
-- Name: store store_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.store
    ADD CONSTRAINT store_pkey PRIMARY KEY (prefix, key);


--
-- Name: attachment_uses_by_hash; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX attachment_uses_by_hash ON public.attachment_uses USING btree (hash);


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
-- Name: conversations_by_origin; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX conversations_by_origin ON public.conversations USING btree (owner, origin, updated);


--
-- Name: conversations_by_outcome; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX conversations_by_outcome ON public.conversations USING btree (owner, origin, outcome, updated);


--
-- Name: conversations_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX conversations_by_project ON public.conversations USING btree (owner, origin, project, updated);


--
-- Name: conversations_by_version; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX conversations_by_version ON public.conversations USING btree (owner, version_of, updated);


--
-- Name: evaluations_by_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX evaluations_by_owner ON public.evaluations USING btree (owner, started);


--
-- Name: idx_store_expires_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX idx_store_expires_at ON public.store USING btree (expires_at) WHERE (expires_at IS NOT NULL);


--
-- Name: search_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX search_index ON public.search USING gin (vector) WITH (fastupdate=off);


--
-- Name: store_prefix_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX store_prefix_idx ON public.store USING btree (prefix text_pattern_ops);


--
-- Name: attachment_uses attachment_uses_hash_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.attachment_uses
    ADD CONSTRAINT attachment_uses_hash_fkey FOREIGN KEY (hash) REFERENCES public.attachments(hash);


--
-- Name: evaluation_results evaluation_results_evaluation_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.evaluation_results
    ADD CONSTRAINT evaluation_results_evaluation_fkey FOREIGN KEY (evaluation) REFERENCES public.evaluations(key);


--
-- Name: events events_conversation_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(key);


--
-- PostgreSQL database dump complete
--

\unrestrict aaRxNUXEyaf32T6ytdjrdhL6gXGn6JoDWR8Pez3RceFQGwCUJkAYse2sgwuG0Af

