//! Lines of text in columns.

pub(super) fn table(lines: &[[String; 4]]) -> String {
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(60)
    };
    let [a, b, c] = [0, 1, 2].map(width);
    let line = |[first, second, third, last]: &[String; 4]| {
        format!(
            "{}\n",
            format!("{first:a$}  {second:b$}  {third:c$}  {last}").trim_end()
        )
    };
    lines.iter().map(line).collect()
}
