//! The headline figures, as an SVG: a pair of bars for each, scaled to the longer.

use super::figures::{Figures, Side, three_digits};

const WIDTH: usize = 760;
const LONGEST_BAR: f64 = 560.0;
const ROW_HEIGHT: usize = 60;
const SIDES: [(Side, &str, &str); 2] = [
    (Side::Causeway, "Causeway", "#0b6bcb"),
    (Side::Go, "Go bridge", "#9aa4af"),
];

pub(super) fn draw(figures: &Figures) -> String {
    let drawn = figures.0.iter().filter(|figure| figure.row.is_headline);
    let (mut body, mut top) = (String::new(), 10);
    for (figure, ratio) in drawn.filter_map(|figure| Some((figure, figure.ratio()?))) {
        let (label, times) = (figure.row.label.replace('`', ""), three_digits(ratio));
        body += &format!(
            "<text x='10' y='{}' font-weight='bold'>{label}: {times}×</text>\n",
            top + 12
        );
        for ((side, name, colour), (y, share)) in SIDES.iter().zip([(top + 18, 1.0 / ratio), (top + 35, ratio)]) {
            let (length, line) = ((LONGEST_BAR * share.min(1.0)).max(1.0), y + 12);
            let typical = figure.typical(*side).unwrap_or_default();
            body += &format!(
                "<text x='10' y='{line}'>{name}</text>\
                 <rect x='90' y='{y}' width='{length:.1}' height='14' fill='{colour}'/>\
                 <text x='{:.1}' y='{line}'>{typical}</text>\n",
                length + 96.0
            );
        }
        top += ROW_HEIGHT;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{top}' font-family='sans-serif' \
         font-size='13' fill='#1f2328'>\n<rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}
