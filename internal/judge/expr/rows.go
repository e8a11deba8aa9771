package expr

import (
	"reflect"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/dossier/dossier/internal/fact"
)

// adapter shows CEL a view that may have rows.
type adapter struct{}

func (a adapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case *fact.Row:
		return row{value}
	case []any:
		return types.NewList(a, value)
	case map[string]any:
		return types.NewMap(a, value)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// row is a map that holds none of its fields, so that a list of them, as filter() makes, stays small.
type row struct{ *fact.Row }

func (r row) mapper() traits.Mapper { return types.NewMap(adapter{}, r.Fields()) }

func (r row) ConvertToNative(t reflect.Type) (any, error) { return r.mapper().ConvertToNative(t) }
func (r row) ConvertToType(t ref.Type) ref.Val            { return r.mapper().ConvertToType(t) }
func (r row) Equal(other ref.Val) ref.Val                 { return r.mapper().Equal(other) }
func (r row) Type() ref.Type                              { return types.MapType }
func (r row) Value() any                                  { return r.Fields() }
func (r row) Contains(key ref.Val) ref.Val                { return r.mapper().Contains(key) }
func (r row) Get(key ref.Val) ref.Val                     { return r.mapper().Get(key) }
func (r row) Find(key ref.Val) (ref.Val, bool)            { return r.mapper().Find(key) }
func (r row) Iterator() traits.Iterator                   { return r.mapper().Iterator() }
func (r row) Size() ref.Val                               { return types.Int(len(r.Fields())) }
func (r row) IsZeroValue() bool                           { return len(r.Fields()) == 0 }
