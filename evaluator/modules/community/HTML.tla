---- MODULE HTML ----
\* Builds the text of a page. Arguments go in as they are, so they can be markup.
LOCAL INSTANCE Sequences
LOCAL INSTANCE SequencesExt

\* Empty parts at the start get no separator.
LOCAL Joined(parts, gap) == FoldLeft(LAMBDA done, part : (IF done = "" THEN "" ELSE done \o gap) \o part, "", parts)
LOCAL Lines(parts) == Joined(parts, "\n")
LOCAL Between(opening, parts, closing) == opening \o "\n" \o Lines(parts) \o "\n" \o closing
LOCAL Quoted(text) == "\"" \o text \o "\""
LOCAL Id(tag, id) == "<" \o tag \o " id=" \o Quoted(id)
LOCAL Classes(base, more) == " class=" \o Quoted(base \o " " \o Joined(more, " "))

HTMLFill(template, holes) == FoldLeft(LAMBDA text, hole : ReplaceFirstSubSeq(hole[2], hole[1], text), template, holes)

HTMLNewLine == "<br>"

HTMLAttribute(property, setting) == property \o ": " \o setting \o ";"

HTMLSize(width, height) == HTMLAttribute("width", width) \o " " \o HTMLAttribute("height", height)

HTMLFlexCenterAttributes == "display: flex;\nalign-items: center;\njustify-content: center;"

HTMLClass(selector, properties) == Between(selector \o " {", properties, "}")

HTMLDefaultStyle ==
    Lines(<<HTMLClass(".default_grid", <<"display: grid;">>),
            HTMLClass(".default_box", <<"border: 1px solid black;">>),
            HTMLClass(".default_circle", <<"border-radius: 50%;">>)>>)

HTMLStyleSheet(rules) == Between("<style type=\"text/css\">\n" \o HTMLDefaultStyle, rules, "</style>")

HTMLScriptFile(source) == "<script src=" \o Quoted(source) \o "></script>"

HTMLScript(statements) == Between("<script>", statements, "</script>")

HTMLLink(target, relation) == "<link href=" \o Quoted(target) \o " rel=" \o Quoted(relation) \o "/>"

HTMLHeader(title, links, rules) ==
    Between("<head>\n<meta charset=\"UTF-8\">\n<title>" \o title \o "</title>", links,
            HTMLStyleSheet(rules) \o "\n</head>")

HTMLBody(content) == Between("<body>", <<content>>, "</body>")

HTMLDocument(head, content, scripts) ==
    Between(Lines(<<"<!DOCTYPE html>\n<html>", head, content>>), scripts, "</html>")

HTMLFrame(id, nested) == Between(Id("div", id) \o ">", nested, "</div>")

HTMLGridContainer(id, classes, nested) ==
    Between(Id("div", id) \o Classes("default_grid", classes) \o ">", nested, "</div>")

HTMLBox(id, classes, style, nested) ==
    Between(Id("div", id) \o Classes("default_box", classes) \o " style=" \o Quoted(style) \o ">", nested, "</div>")

HTMLCircle(id, classes, style, nested) == HTMLBox(id, Cons("default_circle", classes), style, nested)

HTMLText(id, content) == Between(Id("span", id) \o ">", <<content>>, "</span>")

HTMLSVG(id, box, style, drawing) ==
    Between(Id("svg", id) \o " viewBox=" \o Quoted(box) \o " style=" \o Quoted(style) \o ">", <<drawing>>, "</svg>")

HTMLJSLineElems(from, to) ==
    LET Element(id) == "document.getElementById(" \o Quoted(id) \o ")" IN Element(from) \o ", " \o Element(to)

LOCAL Leader(from, to, colour, style) ==
    "new LeaderLine(" \o HTMLJSLineElems(from, to) \o ", {color: '" \o colour \o "', size: " \o style \o "})"

HTMLJSLine(from, to, colour, width) == Leader(from, to, colour, width)

HTMLJSLineDash(from, to, colour, width) == Leader(from, to, colour, width \o ", dash: true")

HTMLJSKeyListener(handlers) ==
    Between("window.onkeyup = function(event) {\nlet key = event.key.toUpperCase();", handlers, "}")

HTMLJSNavigationKey(key, page) ==
    Between("if(key == '" \o key \o "'){", <<"window.location.replace(" \o Quoted(page) \o ");">>, "}")
====
