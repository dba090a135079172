//! A `.tf` file's blocks.

use anyhow::{Result, bail};
use causeway_shim::{Number, Value};
use hcl_edit::{
    Span,
    expr::{Expression, ForExpr, ObjectKey, TraversalOperator},
    parser,
    structure::{self, Body, Structure},
    template::{Directive, Element, Template},
};

use super::syntax::{self, Block, Entry, Expr, For, Lines, Place, SPLAT};

/// Core lets an object repeat a key, and the parser does not. So a repeat is put behind a condition of this name.
const REPEAT: &str = "causeway_repeated_key_";
/// Each one costs another parse of the file.
const MAX_REPEATS: usize = 100;

/// No message quotes the file, which may hold secrets.
pub(crate) fn read(file: &str, text: &str) -> Result<Vec<Block>> {
    // The parser wants a heredoc's last line ended.
    let mut text = format!("{text}\n");
    for repeat in 0..MAX_REPEATS {
        let lines = Lines::of(file, &text);
        let error = match parser::parse_body(&text) {
            Ok(body) => return Ok(Reader::InFile(&lines).blocks(&body)),
            Err(error) => error,
        };
        let offset = error.location().offset();
        if !starts_repeated_key(&text, &error) {
            bail!("{}: {}", lines.place(offset), error.message());
        }
        text.insert_str(offset, &format!("{REPEAT}{repeat} ? null : "));
    }
    bail!("{file}: its objects repeat over {MAX_REPEATS} keys")
}

/// The parser's errors have no kind but their words. A test holds it to these.
fn starts_repeated_key(text: &str, error: &parser::Error) -> bool {
    error.message().ends_with("redefined object key") && text.is_char_boundary(error.location().offset())
}

/// A string of a `.tf.json` file, which is a template.
pub(crate) fn template(text: &str, place: &Place) -> Result<Expr> {
    if !text.contains("${") && !text.contains("%{") {
        return Ok(Expr::text(text));
    }
    match parser::parse_template(text) {
        Ok(template) => Ok(Reader::At(place).template(&template)),
        Err(error) => bail!("{place}: {}", error.message()),
    }
}

/// Where core wants a reference or a type, JSON and old configurations have it in quotes.
pub(crate) fn unquoted(expr: &Expr, place: &Place) -> Expr {
    match expr.as_str().map(parser::parse_expr) {
        Some(Ok(parsed)) => Reader::At(place).expression(&parsed),
        _ => expr.clone(),
    }
}

/// Knows the place of what it reads.
#[derive(Clone, Copy)]
enum Reader<'a> {
    InFile(&'a Lines),
    At(&'a Place),
}

impl Reader<'_> {
    fn place(self, of: &impl Span) -> Place {
        match self {
            Reader::InFile(lines) => lines.place(of.span().map_or(0, |span| span.start)),
            Reader::At(place) => place.clone(),
        }
    }

    fn blocks(self, body: &Body) -> Vec<Block> {
        let block = |block: &structure::Block| {
            let labels = block.labels.iter().map(|label| label.as_str());
            let words: Vec<_> = [block.ident.as_str()].into_iter().chain(labels).collect();
            Block {
                name: words.join("."),
                place: self.place(&block.ident),
                body: self.body(&block.body),
            }
        };
        body.blocks().map(block).collect()
    }

    fn body(self, body: &Body) -> Vec<Entry> {
        let mut entries = Vec::new();
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => entries.push(Entry {
                    key: Expr::text(attribute.key.as_str()),
                    value: self.expression(&attribute.value),
                    place: self.place(&attribute.key),
                }),
                Structure::Block(block) => self.add_block(&mut entries, block),
            }
        }
        entries
    }

    fn add_block(self, entries: &mut Vec<Entry>, block: &structure::Block) {
        let (place, body) = (self.place(&block.ident), Expr::Object(self.body(&block.body)));
        match (block.ident.as_str(), block.labels.first().map(|label| label.as_str())) {
            ("dynamic", Some(name)) => {
                let dynamic = syntax::dynamic(name, &body).unwrap_or(Expr::Operation(Vec::new()));
                syntax::add_block(entries, name, dynamic, place);
            }
            // Labelled blocks make a map, whose members the state must tell.
            (name, Some(_)) => syntax::add_block(entries, name, Expr::Operation(vec![body]), place),
            (name, None) => syntax::add_block(entries, name, body, place),
        }
    }

    fn expression(self, expression: &Expression) -> Expr {
        let boxed = |expression| Box::new(self.expression(expression));
        match expression {
            Expression::Null(_) => Expr::Literal(Value::Null),
            Expression::Bool(flag) => Expr::Literal(Value::Bool(*flag.value())),
            Expression::Number(number) => number_of(number.value()),
            Expression::String(text) => Expr::text(text.value()),
            Expression::Array(items) => Expr::List(items.iter().map(|item| self.expression(item)).collect()),
            Expression::Object(members) => {
                let entry = |(key, value): (_, &hcl_edit::expr::ObjectValue)| Entry {
                    key: self.key(key),
                    value: self.expression(value.expr()),
                    place: self.place(value.expr()),
                };
                Expr::Object(members.iter().map(entry).collect())
            }
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template),
            Expression::Parenthesis(within) => self.expression(within.inner()),
            Expression::Variable(name) => Expr::Variable(name.as_str().to_owned()),
            Expression::Conditional(conditional) => Expr::Conditional {
                condition: boxed(&conditional.cond_expr),
                then: boxed(&conditional.true_expr),
                otherwise: boxed(&conditional.false_expr),
            },
            Expression::FuncCall(call) => {
                let arguments = call.args.iter().map(|argument| self.expression(argument)).collect();
                if call.name.is_namespaced() || call.args.expand_final() {
                    return Expr::Operation(arguments);
                }
                Expr::Call {
                    name: call.name.name.as_str().to_owned(),
                    arguments,
                }
            }
            Expression::Traversal(traversal) => {
                let operators: Vec<_> = traversal.operators.iter().map(|operator| operator.value()).collect();
                self.traversal(self.expression(&traversal.expr), &operators)
            }
            Expression::UnaryOp(operation) => Expr::Operation(vec![self.expression(&operation.expr)]),
            Expression::BinaryOp(operation) => Expr::Operation(vec![
                self.expression(&operation.lhs_expr),
                self.expression(&operation.rhs_expr),
            ]),
            Expression::ForExpr(for_expr) => self.for_expression(for_expr),
        }
    }

    fn key(self, key: &ObjectKey) -> Expr {
        let is_repeat = |condition: &Expression| condition.as_variable().is_some_and(|name| name.starts_with(REPEAT));
        match key {
            ObjectKey::Ident(name) => Expr::text(name.as_str()),
            ObjectKey::Expression(Expression::Conditional(marked)) if is_repeat(&marked.cond_expr) => {
                self.key(&ObjectKey::Expression(marked.false_expr.clone()))
            }
            ObjectKey::Expression(Expression::Variable(name)) => Expr::text(name.as_str()),
            ObjectKey::Expression(Expression::Null(_)) => Expr::text("null"),
            ObjectKey::Expression(key) => self.expression(key),
        }
    }

    /// A splat is a `for` over its operand.
    fn traversal(self, of: Expr, operators: &[&TraversalOperator]) -> Expr {
        use TraversalOperator::{AttrSplat, FullSplat, GetAttr, Index, LegacyIndex};
        let key = |operator: &&TraversalOperator| match operator {
            GetAttr(name) => Some(Expr::text(name.as_str())),
            Index(key) => Some(self.expression(key)),
            LegacyIndex(index) => Some(Expr::Literal(Value::Number((*index.value()).into()))),
            AttrSplat(_) | FullSplat(_) => None,
        };
        let keys: Vec<_> = operators.iter().map_while(key).collect();
        let rest = &operators[keys.len()..];
        let accessed = if keys.is_empty() {
            of
        } else {
            Expr::Access { of: Box::new(of), keys }
        };
        let Some((splat, rest)) = rest.split_first() else {
            return accessed;
        };
        // The old form, `.*`, reaches only as far as the next bracket.
        let is_within = |operator: &&&TraversalOperator| {
            matches!(splat, FullSplat(_)) || matches!(operator, GetAttr(_) | LegacyIndex(_))
        };
        let (within, after) = rest.split_at(rest.iter().take_while(is_within).count());
        let each = For {
            key_variable: None,
            value_variable: SPLAT.to_owned(),
            collection: Expr::Call {
                name: SPLAT.to_owned(),
                arguments: vec![accessed],
            },
            key: None,
            value: self.traversal(Expr::Variable(SPLAT.to_owned()), within),
            condition: None,
        };
        self.traversal(Expr::For(Box::new(each)), after)
    }

    fn for_expression(self, parsed: &ForExpr) -> Expr {
        let value = self.expression(&parsed.value_expr);
        Expr::For(Box::new(For {
            key_variable: parsed.intro.key_var.as_ref().map(|name| name.as_str().to_owned()),
            value_variable: parsed.intro.value_var.as_str().to_owned(),
            collection: self.expression(&parsed.intro.collection_expr),
            key: parsed.key_expr.as_ref().map(|key| self.expression(key)),
            value: if parsed.grouping {
                Expr::Operation(vec![value])
            } else {
                value
            },
            condition: parsed.cond.as_ref().map(|condition| self.expression(&condition.expr)),
        }))
    }

    fn template(self, template: &Template) -> Expr {
        if let Some(Element::Interpolation(only)) = template.as_single_element() {
            return self.expression(&only.expr);
        }
        let part = |element: &Element| match element {
            Element::Literal(text) => Expr::text(text.value()),
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr),
            Element::Directive(directive) => Expr::Operation(self.directive(directive)),
        };
        Expr::Template(template.iter().map(part).collect())
    }

    fn directive(self, directive: &Directive) -> Vec<Expr> {
        match directive {
            Directive::If(directive) => {
                let otherwise = directive.else_expr.iter().map(|part| &part.template);
                otherwise
                    .chain([&directive.if_expr.template])
                    .map(|template| self.template(template))
                    .collect()
            }
            Directive::For(directive) => {
                let head = &directive.for_expr;
                vec![Expr::For(Box::new(For {
                    key_variable: head.key_var.as_ref().map(|name| name.as_str().to_owned()),
                    value_variable: head.value_var.as_str().to_owned(),
                    collection: self.expression(&head.collection_expr),
                    key: None,
                    value: self.template(&head.template),
                    condition: None,
                }))]
            }
        }
    }
}

/// The parser rounds any other number than a whole one of 64 bits, so the state must tell that.
fn number_of(number: &hcl_edit::Number) -> Expr {
    let whole = number.as_i64().filter(|_| !number.is_f64()).map(Number::from);
    whole.map_or(Expr::Operation(Vec::new()), |whole| Expr::Literal(Value::Number(whole)))
}
