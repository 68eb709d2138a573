// Functions of constants, element by element.
#include "quant/onnx/operators.h"

static hn_number truth_at(const hn_call *call, hn_function function, hn_number a, hn_number b) {
    switch (function) {
    case HN_EQUAL:
        return a == b;
    case HN_LESS:
        return a < b;
    case HN_LESS_OR_EQUAL:
        return a <= b;
    case HN_GREATER:
        return a > b;
    case HN_GREATER_OR_EQUAL:
        return a >= b;
    case HN_NOT:
        return a == 0;
    case HN_AND:
        return a != 0 && b != 0;
    case HN_OR:
        return a != 0 || b != 0;
    case HN_XOR:
        return (a != 0) != (b != 0);
    case HN_IS_NAN:
        return isnan(a) != 0;
    default:
        return isinf(a) && hn_call_int(call, a < 0 ? "detect_negative" : "detect_positive", 1);
    }
}

// In two's complement.
static uint64_t bits_of(hn_number a) {
    return !(fabsl(a) < 0x1p64L) ? 0 : a < 0 ? -(uint64_t)-a : (uint64_t)a;
}

static hn_number bits_at(const hn_call *call, hn_function function, hn_number a, hn_number b) {
    switch (function) {
    case HN_BIT_NOT:
        return ~bits_of(a);
    case HN_BIT_AND:
        return bits_of(a) & bits_of(b);
    case HN_BIT_OR:
        return bits_of(a) | bits_of(b);
    case HN_BIT_XOR:
        return bits_of(a) ^ bits_of(b);
    default: {
        const int places = b >= 0 && b < 64 ? (int)b : 64;
        return floorl(
            ldexpl(a, hn_call_choice(call, "direction", "LEFT", "RIGHT") ? -places : places));
    }
    }
}

// The remainder has the divisor's sign, or with `fmod` the dividend's.
static hn_number remainder_of(const hn_call *call, hn_number a, hn_number b) {
    const hn_number rest = fmodl(a, b);
    return rest != 0 && (rest < 0) != (b < 0) && !hn_call_int(call, "fmod", 0) ? rest + b : rest;
}

hn_number hn_function_at(const hn_call *call, hn_function function, hn_number a, hn_number b) {
    static hn_number (*const library[])(hn_number) = {
        [HN_ABS] = fabsl,    [HN_FLOOR] = floorl, [HN_CEIL] = ceill,  [HN_ROUND] = rintl,
        [HN_SIN] = sinl,     [HN_COS] = cosl,     [HN_TAN] = tanl,    [HN_ASIN] = asinl,
        [HN_ACOS] = acosl,   [HN_ATAN] = atanl,   [HN_SINH] = sinhl,  [HN_COSH] = coshl,
        [HN_ASINH] = asinhl, [HN_ACOSH] = acoshl, [HN_ATANH] = atanhl};
    switch (function) {
    case HN_EQUAL ... HN_IS_INF:
        return truth_at(call, function, a, b);
    case HN_ADD:
        return a + b;
    case HN_SUBTRACT:
        return a - b;
    case HN_MULTIPLY:
        return a * b;
    case HN_DIVIDE:
        return a / b;
    case HN_MOD:
        return remainder_of(call, a, b);
    case HN_POWER:
        return powl(a, b);
    case HN_MIN:
        return a < b || isnan(a) ? a : b;
    case HN_MAX:
        return a > b || isnan(a) ? a : b;
    case HN_SECOND:
        return b;
    case HN_NEGATE:
        return -a;
    case HN_SIGN:
        return a > 0 ? 1 : a < 0 ? -1 : a;
    case HN_BIT_NOT ... HN_BIT_SHIFT:
        return bits_at(call, function, a, b);
    default:
        return library[function](a);
    }
}

hn_value hn_value_compute(const hn_call *call, hn_function function, hn_value a, hn_value b) {
    hn_array left = hn_array_of(call, a);
    hn_array right = hn_array_of(call, b);
    hn_shape shape = {0};
    if (!hn_shape_broadcast(left.shape, right.shape, &shape)) {
        return hn_reject(call, "%s does not fit %s", hn_shape_format(left.shape).text,
                         hn_shape_format(right.shape).text);
    }
    left = hn_array_expand(left, shape);
    right = hn_array_expand(right, shape);
    const hn_array result =
        hn_array_make(call->file, shape, function <= HN_IS_INF ? HN_TYPE(BOOL) : a.type);
    const bool wraps = function == HN_MULTIPLY && !hn_onnx_is_float(a.type); // As hashes rely on.
    for (size_t i = 0; i < result.count; i++) {
        const hn_number x = hn_array_get(left, i);
        const hn_number y = hn_array_get(right, i);
        hn_array_set(result, i,
                     wraps ? bits_of(x) * bits_of(y) : hn_function_at(call, function, x, y));
    }
    return result.value;
}

hn_value hn_import_function(const hn_call *call) {
    return hn_value_compute(call, (hn_function)call->variant, call->in[0],
                            call->in[call->in_count - 1]);
}
