package fetchtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
)

// IndexPageSize is the captures on a page of the index, before any filter.
const IndexPageSize = 25

// A Capture is a row of the index. As there, every value is a string.
type Capture struct {
	URL      string `json:"url"`
	MIME     string `json:"mime"`
	Status   int    `json:"status,string"`
	Length   int    `json:"length,string"`
	Offset   int    `json:"offset,string"`
	Filename string `json:"filename"`
}

// PutIndex sets the captures that the CDX endpoint of a crawl knows.
func (s *Server) PutIndex(crawl string, captures []Capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.indexes[crawl+"-index"] = captures
}

// serveIndex answers prefix queries for a host, with a filter on the status.
func serveIndex(w http.ResponseWriter, r *http.Request, all []Capture) {
	query := r.URL.Query()
	site := strings.TrimSuffix(query.Get("url"), "/*")
	matches := slices.DeleteFunc(slices.Clone(all), func(c Capture) bool { return urls.Site(c.URL) != site })
	pages := slices.Collect(slices.Chunk(matches, IndexPageSize))
	if query.Get("showNumPages") == "true" {
		fmt.Fprintf(w, `{"pages": %d, "pageSize": 5, "blocks": %[1]d}`+"\n", len(pages))
		return
	}
	page, _ := strconv.Atoi(query.Get("page")) // without one, the server sends page 0
	if page >= len(pages) {
		http.Error(w, fmt.Sprintf(`{"message": "Page %d invalid"}`, page), http.StatusBadRequest)
		return
	}
	rows := slices.DeleteFunc(pages[page], func(c Capture) bool {
		return query.Has("filter") && query.Get("filter") != fmt.Sprint("=status:", c.Status)
	})
	if len(rows) == 0 {
		http.Error(w, fmt.Sprintf(`{"message": "No Captures found for: %s/"}`, site), http.StatusNotFound)
	}
	for _, row := range rows {
		_ = json.NewEncoder(w).Encode(row) // the client may have left
	}
}
