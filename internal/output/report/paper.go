package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/text/spreadsheet"
)

// PaperDir is the part of an output folder that has the report's tables as CSV and LaTeX.
const PaperDir = "paper"

var subjects = []subject{crawls, entries, posts, pageTypes, wrappers}

func (s subject) path(extension string) string { return PaperDir + "/" + s.file + extension }

// IsPaperFile reports whether Paper may yield a file of that name.
func IsPaperFile(name string) bool {
	return slices.ContainsFunc(subjects, func(s subject) bool { return name == s.path(".csv") || name == s.path(".tex") })
}

// Paper yields the name and content of a CSV and a LaTeX file for each table over all sites.
func (r *Report) Paper() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, s := range subjects {
			grids := r.Figures.grids(s)
			if len(grids) > 0 && (!yield(s.path(".csv"), r.Figures.csv(s)) || !yield(s.path(".tex"), r.latex(s, grids))) {
				return
			}
		}
	}
}

// csv has a row for each method and basis, and unrounded values under the names of the metrics table.
func (figures Figures) csv(s subject) []byte {
	header, columns := []string{"method", "basis"}, []column{}
	oneTask := !slices.ContainsFunc(s.columns, func(c column) bool { return c.task != s.columns[0].task })
	for _, c := range s.columns {
		measures := []string{c.measure}
		if score.HasInterval(c.measure) {
			measures = append(measures, c.measure+score.Low, c.measure+score.High)
		}
		for _, name := range measures {
			if columns = append(columns, column{task: c.task, measure: name}); !oneTask {
				name = c.task + "_" + name
			}
			header = append(header, name)
		}
	}
	rows := [][]string{header}
	for _, basis := range bases {
		for _, method := range figures.methodsOf(s, basis) {
			row := []string{spreadsheet.Defuse(method), basis}
			for _, c := range columns {
				text := ""
				if value, ok := figures.Value(c.task, method, c.measure, basis); ok {
					text = strconv.FormatFloat(value, 'f', -1, 64)
				}
				row = append(row, text)
			}
			rows = append(rows, row)
		}
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer takes everything
	return out.Bytes()
}

// inLaTeX also keeps a leading bracket or star from being read as part of the row's end above it.
var inLaTeX = strings.NewReplacer(`\`, `\textbackslash{}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`,
	"<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`,
	"{", `\{`, "}", `\}`, "[", "{[}", "(", "{(}", "*", "{*}", "\n", " ", "\r", " ", noFigure, "--")

func (r *Report) latex(s subject, grids []grid) []byte {
	out := bytes.NewBufferString("% Needs \\usepackage{booktabs,graphicx}.\n")
	for _, g := range grids {
		fmt.Fprintf(out, "\\begin{table*}\n\\centering\n\\caption{%s}\n\\label{tab:%s-%s}\n", inLaTeX.Replace(r.caption(s, g)), s.file, g.Basis)
		fmt.Fprintf(out, "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%%\n\\begin{tabular}{l%s}\n\\toprule\n", strings.Repeat("r", len(g.Columns)))
		g.writeLaTeXHead(out)
		for _, row := range g.Rows {
			row.writeLaTeX(out)
		}
		out.WriteString("\\bottomrule\n\\end{tabular}}\n\\end{table*}\n")
	}
	return out.Bytes()
}

func (r *Report) caption(s subject, g grid) string {
	caption := g.Title + ", " + basisWords(g.Basis) + "."
	if s.file == posts.file || s.file == wrappers.file {
		caption += fmt.Sprintf(" Texts match at a word F1 of %v.", r.Match)
	}
	if s.file == wrappers.file {
		caption += " L: sites with a wrapper, P: precision, R: recall, in percent; ms: time to learn."
	}
	if slices.ContainsFunc(g.Rows, gridRow.hasIntervals) {
		caption += " Below a share is its 95% interval, by a bootstrap over sites."
	}
	return caption
}

func (g grid) writeLaTeXHead(out *bytes.Buffer) {
	rules, first := "", 2
	for _, group := range g.Groups {
		fmt.Fprintf(out, " & \\multicolumn{%d}{c}{%s}", group.Span, inLaTeX.Replace(group.Name))
		if group.Name != "" {
			rules += fmt.Sprintf("\\cmidrule(lr){%d-%d}", first, first+group.Span-1)
		}
		first += group.Span
	}
	if len(g.Groups) > 0 {
		fmt.Fprintf(out, " \\\\\n%s\n", rules)
	}
	out.WriteString("Method")
	for _, name := range g.Columns {
		out.WriteString(" & " + inLaTeX.Replace(name))
	}
	out.WriteString(" \\\\\n\\midrule\n")
}

func (row gridRow) hasIntervals() bool {
	return slices.ContainsFunc(row.Cells, func(c cell) bool { return c.Low != "" })
}

func (row gridRow) writeLaTeX(out *bytes.Buffer) {
	values, intervals := inLaTeX.Replace(row.Method), ""
	for _, c := range row.Cells {
		text := inLaTeX.Replace(c.Text)
		if c.Best {
			text = `\textbf{` + text + "}"
		}
		if values, intervals = values+" & "+text, intervals+" &"; c.Low != "" {
			intervals += fmt.Sprintf(` {\scriptsize %s--%s}`, c.Low, c.High)
		}
	}
	if fmt.Fprintln(out, values, `\\`); row.hasIntervals() {
		fmt.Fprintln(out, intervals, `\\`)
	}
}
