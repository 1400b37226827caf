---- MODULE Texts ----
EXTENDS Integers, Sequences, TLC, Json, IOUtils, CSV, SVG, HTML

\* The test gives a new, empty folder.
CONSTANT Folder

Options(format, open) == [format |-> format, charset |-> "UTF-8", openOptions |-> open]
Saved(name, text) == CHOOSE path \in {Folder \o name} : Serialize(text, path, Options("TXT", <<>>)).exitValue = 0
Loaded(name) == Deserialize(Folder \o name, Options("TXT", <<>>))

ASSUME ToJson([a |-> <<1, TRUE>>, b |-> {"x\"\n"}]) = "{\"a\":[1,true],\"b\":[\"x\\\"\\n\"]}" /\ ToJson(<<>>) = "[]"
ASSUME ToJson(0 :> 1 @@ 2 :> 3) = "{\"0\":1,\"2\":3}" /\ ToJsonObject(<<7>>) = "{\"0\":7}" /\ ToJsonArray(1..2) = "[1,2]"
ASSUME ToJsonArray(1) \* fails: a sequence or a finite set
ASSUME JsonSerialize(Folder \o "new/one.json", [a |-> {1}]) /\ JsonDeserialize(Folder \o "new/one.json") = [a |-> <<1>>]
ASSUME ndJsonSerialize(Folder \o "two", <<1, [a |-> "b"]>>) /\ Loaded("two").stdout = "1\n{\"a\":\"b\"}\n"
ASSUME ndJsonDeserialize(Saved("keys", "{\"a\":1,\"b\":{\"a\":2}}\r\n \n{\"b\":3,\"a\":4,\"b\":5}"))
    = <<[a |-> 1, b |-> [a |-> 2]], [a |-> 4, b |-> 5]>>
ASSUME JsonDeserialize(Saved("numbers", "[1.9, -1.9, 1e2, {}]")) = <<1, -1, 100, <<>>>>
ASSUME ndJsonDeserialize(Saved("cut", "1\n\n{\"a\":")) \* fails: at line 3
ASSUME JsonDeserialize(Saved("null", "[null]")) \* fails: `null` has no TLA+ value
ASSUME JsonDeserialize(Folder \o "absent") \* fails: cannot read
ASSUME Serialize(<<1>>, Saved("more", "0\n"), Options("NDJSON", <<"APPEND">>)) /\ Loaded("more").stdout = "0\n1\n"
ASSUME Serialize("", Saved("there", ""), Options("TXT", <<"CREATE_NEW">>)).exitValue = 1 /\ Loaded("absent").exitValue = 1
ASSUME atoi("-012") = -12 /\ zeroPadN(7, 3) = "007" /\ zeroPadN(1234, 3) = "1234" /\ "PATH" \in DOMAIN IOEnv
ASSUME atoi("1_0") \* fails: decimal
ASSUME CSVWrite("%2$s;%s%%", <<1, "x">>, Folder \o "csv") /\ CSVWriteRecord([a |-> 2, b |-> 3], ";", TRUE, Folder \o "csv")
ASSUME Loaded("csv").stdout = "\"x\";1%\na;b\n2;3\n" /\ CSVRecords(Folder \o "csv") = 3 /\ CSVRecords(Folder \o "absent") = 0
ASSUME CSVRead(<<"a", "b">>, "\\|", Saved("bars", "1|2\n")) = <<[a |-> "1", b |-> "2"]>>
ASSUME CSVWrite("%3$s", <<1>>, Folder \o "csv") \* fails: a template
ASSUME SVGElemToString(Group(<<SVGElem("a", <<>>, <<>>, "<<1>>"), Svg(<<>>, <<>>)>>, [font_size |-> "9"]))
    = "<g font-size='9'><a>&lt;&lt;1&gt;&gt;</a><svg></svg></g>"
ASSUME Circle(1, 2, 3, [r |-> "0", fill |-> "red"]).attrs = [cx |-> "1", cy |-> "2", r |-> "3", fill |-> "red"]
ASSUME NodeOfRingNetwork(10, 10, 5, 1, 4) = [x |-> 10, y |-> 15]
ASSUME PointOnLine([x |-> 0, y |-> 9], [x |-> 9, y |-> 0], 2) = [x |-> 4, y |-> 4]
ASSUME HTMLFill("%a% %a%", <<<<"%a%", "b">>>>) = "b %a%" /\ HTMLFrame("f", <<"x", "y">>) = "<div id=\"f\">\nx\ny\n</div>"

\* Beyond TLC.
ASSUME JsonDeserialize(Saved("wide", "[4294967296, 18446744073709551615]")) = <<2 ^ 32, 2 ^ 64 - 1>>
ASSUME JsonDeserialize(Saved("inexact", "1e30")) \* fails: too large to read exactly
ASSUME IOExec(<<"true">>) \* fails: `IOExec` is not supported
ASSUME IOEnvExecTemplate(<<>>, <<"true">>, <<>>) \* fails: `IOEnvExecTemplate` is not supported
====
