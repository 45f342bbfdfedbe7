package fact

import (
	"reflect"
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
)

// fillFields sets every field that v reaches.
func fillFields(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillFields(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillFields(v.Index(0))
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(1, 0).UTC()))
			return
		}
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				fillFields(v.Field(i))
			}
		}
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestEncodingKeepsEveryField(t *testing.T) {
	var want Fact
	fillFields(reflect.ValueOf(&want).Elem())
	want.List = 0
	once, err := Decode(want.Append(nil))
	if err != nil {
		t.Fatal(err)
	}
	got, err := Decode(once.Append(nil)) // with its links still packed
	if err != nil {
		t.Fatal(err)
	}
	var links []forum.Link
	for link, damage := range got.AllLinks {
		links, err = append(links, link), damage
	}
	if got.Links, got.packedLinks = links, nil; err != nil || !reflect.DeepEqual(got, &want) {
		t.Errorf("a field is missing from codec.go:\n got %+v, %v\nwant %+v", got, err, want)
	}
}
