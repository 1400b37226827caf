//! Every keyword, punctuation mark and operator symbol, with its spellings.

use std::cmp::Reverse;
use std::sync::LazyLock;

/// Where an operator stands among its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fixity {
    Prefix,
    /// Infix, and `a op b op c` needs parentheses.
    Infix,
    /// Infix, and `a op b op c` is `(a op b) op c`.
    LeftAssociative,
    Postfix,
}

/// An operator's fixity and its range of precedence. Two whose ranges overlap cannot meet without parentheses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator {
    pub fixity: Fixity,
    pub low: u8,
    pub high: u8,
}

impl Operator {
    pub fn is_infix(self) -> bool {
        matches!(self.fixity, Fixity::Infix | Fixity::LeftAssociative)
    }
}

/// Prefix `-`, which is spelt like the infix one.
pub const NEGATION: Operator = Operator { fixity: Fixity::Prefix, low: 12, high: 12 };

/// Spaces part the symbols of a row. `¦` parts the spellings of one symbol, and the canonical one is first.
const OPERATORS: &[(Fixity, u8, u8, &str)] = &[
    (Fixity::Prefix, 4, 4, r"~¦\lnot¦\neg¦¬"),
    (Fixity::Prefix, 4, 15, "[]¦□ <>¦◇ ENABLED UNCHANGED"),
    (Fixity::Prefix, 10, 13, "SUBSET UNION DOMAIN"),
    (NEGATION.fixity, NEGATION.low, NEGATION.high, "-."),
    (Fixity::Postfix, 15, 15, "' ^+¦⁺ ^* ^#"),
    (Fixity::Infix, 1, 1, "=>¦⇒"),
    (Fixity::Infix, 2, 2, r"<=>¦\equiv¦≡¦⇔ ~>¦↝ -+->¦⇸"),
    (Fixity::LeftAssociative, 3, 3, r"/\¦\land¦∧ \/¦\lor¦∨"),
    (Fixity::Infix, 5, 5, r"= /=¦#¦≠ < > <=¦=<¦\leq¦≤ >=¦\geq¦≥ \in¦∈ \notin¦∉"),
    (Fixity::Infix, 5, 5, r"\subset¦⊂ \subseteq¦⊆ \supset¦⊃ \supseteq¦⊇"),
    (Fixity::Infix, 5, 5, r"\sqsubset¦⊏ \sqsubseteq¦⊑ \sqsupset¦⊐ \sqsupseteq¦⊒"),
    (Fixity::Infix, 5, 5, r"\prec¦≺ \preceq¦⪯ \succ¦≻ \succeq¦⪰ \ll¦≪ \gg¦≫"),
    (Fixity::Infix, 5, 5, r"\sim¦∼ \simeq¦≃ \asymp¦≍ \approx¦≈ \cong¦≅ \doteq¦≐ \propto¦∝"),
    (Fixity::Infix, 5, 5, "|-¦⊢ |=¦⊨ -|¦⊣ =|¦⫤ :=¦≔ ::=¦⩴"),
    (Fixity::LeftAssociative, 5, 14, r"\cdot¦⋅"),
    (Fixity::LeftAssociative, 6, 6, "@@"),
    (Fixity::Infix, 7, 7, ":> <:"),
    (Fixity::Infix, 8, 8, r"\"),
    (Fixity::LeftAssociative, 8, 8, r"\cap¦\intersect¦∩ \cup¦\union¦∪"),
    (Fixity::Infix, 9, 9, "..¦‥ ...¦…"),
    (Fixity::Infix, 9, 13, "!!¦‼"),
    (Fixity::LeftAssociative, 9, 13, r"## $ $$ ??¦⁇ \sqcap¦⊓ \sqcup¦⊔ \uplus¦⊎"),
    (Fixity::Infix, 9, 14, r"\wr¦≀"),
    (Fixity::LeftAssociative, 10, 10, r"+ ++ \oplus¦(+)¦⊕"),
    (Fixity::Infix, 10, 11, "%"),
    (Fixity::LeftAssociative, 10, 11, "%% | ||¦‖"),
    (Fixity::LeftAssociative, 10, 13, r"\X¦\times¦×"),
    (Fixity::LeftAssociative, 11, 11, r"- -- \ominus¦(-)¦⊖"),
    (Fixity::Infix, 13, 13, r"/ // \div¦÷ \oslash¦(/)¦⊘"),
    (Fixity::LeftAssociative, 13, 13, r"* ** & && \o¦\circ¦∘ \odot¦(.)¦⊙ \otimes¦(\X)¦⊗"),
    (Fixity::LeftAssociative, 13, 13, r"\star¦⋆ \bigcirc¦◯ \bullet¦●"),
    (Fixity::Infix, 14, 14, "^ ^^"),
];

/// Keywords and punctuation, written as in [`OPERATORS`].
const RESERVED: &[&str] = &[
    "MODULE EXTENDS CONSTANT¦CONSTANTS VARIABLE¦VARIABLES RECURSIVE LOCAL INSTANCE WITH",
    "ASSUME ASSUMPTION AXIOM THEOREM¦LEMMA¦PROPOSITION¦COROLLARY",
    "IF THEN ELSE CASE OTHER LET IN CHOOSE EXCEPT LAMBDA WF_ SF_",
    "PROOF BY ONLY DEF¦DEFS OBVIOUS OMITTED QED USE HIDE DEFINE HAVE TAKE WITNESS PICK SUFFICES",
    "PROVE []PROVE []ASSUME NEW STATE ACTION¦ACTIONS TEMPORAL¦TEMPORALS",
    r"\A¦\forall¦∀ \E¦\exists¦∃ \AA¦∀∀ \EE¦∃∃",
    "( ) [ ] ]_ { } <<¦⟨ >>¦⟩ >>_¦⟩_ , : ::¦∷ . _ ! @ ==¦≜ ->¦→ <-¦← |->¦↦",
];

/// One way to write a symbol.
pub struct Symbol {
    pub spelling: &'static str,
    pub canonical: &'static str,
    pub operator: Option<Operator>,
}

/// The symbols by their first byte, longest first.
static SYMBOLS: LazyLock<[Vec<Symbol>; 256]> = LazyLock::new(|| {
    let mut table = [const { Vec::new() }; 256];
    let operators = OPERATORS.iter().map(|&(fixity, low, high, row)| (row, Some(Operator { fixity, low, high })));
    for (row, operator) in operators.chain(RESERVED.iter().map(|&row| (row, None))) {
        for spellings in row.split(' ') {
            let canonical = spellings.split_once('¦').map_or(spellings, |(first, _)| first);
            for spelling in spellings.split('¦') {
                table[usize::from(spelling.as_bytes()[0])].push(Symbol { spelling, canonical, operator });
            }
        }
    }
    for symbols in &mut table {
        symbols.sort_by_key(|symbol| Reverse(symbol.spelling.len()));
    }
    table
});

/// The longest symbol that `text` starts with.
pub fn longest_prefix(text: &str) -> Option<&'static Symbol> {
    SYMBOLS[usize::from(*text.as_bytes().first()?)].iter().find(|symbol| text.starts_with(symbol.spelling))
}
