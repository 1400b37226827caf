---- MODULE SVG ----
\* Native: SVGElemToString NodeOfRingNetwork PointOnLine
\* Native, and an error when evaluated: NodesOfDirectedMultiGraph
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE IOUtils

SVGElem(tag, attributes, nested, content) ==
    [name |-> tag, attrs |-> attributes, children |-> nested, innerText |-> content]

\* The geometry wins over an extra attribute of the same name.
LOCAL Figure(tag, geometry, extra, content) ==
    SVGElem(tag, [key \in DOMAIN geometry |-> ToString(geometry[key])] @@ extra, <<>>, content)

Line(x1, y1, x2, y2, extra) == Figure("line", [x1 |-> x1, y1 |-> y1, x2 |-> x2, y2 |-> y2], extra, "")

Circle(cx, cy, r, extra) == Figure("circle", [cx |-> cx, cy |-> cy, r |-> r], extra, "")

Rect(x, y, width, height, extra) == Figure("rect", [x |-> x, y |-> y, width |-> width, height |-> height], extra, "")

Text(x, y, content, extra) == Figure("text", [x |-> x, y |-> y], extra, content)

Image(x, y, width, height, link, extra) ==
    [Rect(x, y, width, height, ("xlink:href" :> link) @@ extra) EXCEPT !.name = "image"]

Group(nested, attributes) == SVGElem("g", attributes, nested, "")

Svg(nested, attributes) == SVGElem("svg", attributes, nested, "")

SVGDoc(drawing, left, top, width, height, extra) ==
    LET box == ToString(left) \o " " \o ToString(top) \o " " \o ToString(width) \o " " \o ToString(height)
        root == ("xmlns:xlink" :> "http://www.w3.org/1999/xlink") @@ [xmlns |-> "http://www.w3.org/2000/svg"]
    IN  Svg(<<drawing>>, root @@ [viewBox |-> box] @@ extra)

SVGSerialize(drawing, stem, frame) ==
    Serialize(SVGElemToString(drawing), stem \o zeroPadN(frame, 3) \o ".svg",
              [format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<>>])
====
