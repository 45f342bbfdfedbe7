package evaluate_test

import (
	"fmt"
	"log"

	"github.com/threadmill/threadmill/evaluate"
)

func ExampleTruth_ScoreCrawl() {
	truth, err := evaluate.ReadTruth("testdata/truth.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	measures, err := truth.ScoreCrawl([]string{
		"http://club.test/", "http://club.test/login", "http://club.test/board/1", "http://club.test/thread/7",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(measures["coverage"], measures["effectiveness"], measures["effectiveness_best"])

	_, err = truth.ScoreCrawl([]string{"http://other.test/"})
	fmt.Println(err)
	// Output:
	// 0.5 0.25 0.5
	// the truth has no thread page on the site "other.test"
}
