package byline

import (
	"strings"

	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

var numberSigns = words.Of("label.number")

// NumberAt returns the digits of a label such as "No.123" that begins at a text, or "".
// They may stand in the next text.
func NumberAt(t *tree.Tree, n tree.Node) string {
	const reach, longest = 4, 24
	if !t.IsText(n) || len(t.Data(n)) > 2*longest {
		return ""
	}
	text := strings.TrimSpace(t.Data(n))
	for _, sign := range numberSigns {
		if len(text) < len(sign) || !strings.EqualFold(text[:len(sign)], sign) {
			continue
		}
		number := strings.TrimSpace(text[len(sign):])
		for next := n + 1; number == "" && next < min(n+reach, tree.Node(t.Len())); next++ {
			if t.IsText(next) {
				number = strings.TrimSpace(t.Data(next))
			}
		}
		if strings.Trim(number, "0123456789") == "" {
			return number
		}
	}
	return ""
}
