// Highway's vectors as a number type that mixes with constants, so that an update reads as its equation.
// Include it inside a target's namespace. scalar_updates.h has the same operations for one float.

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kMaxLanes>;
using BitsTag = hn::RebindToUnsigned<FloatTag>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

template <class Tag>
struct Lanes {
    hn::Vec<Tag> raw;

    Lanes() = default;
    TAPCUT_INLINE Lanes(hn::Vec<Tag> vector) : raw(vector) {}
    TAPCUT_INLINE Lanes(hn::TFromD<Tag> value) : raw(hn::Set(Tag(), value)) {}
};

using Real = Lanes<FloatTag>;
using Bits = Lanes<BitsTag>;

// clang-format off
TAPCUT_INLINE Real operator+(Real a, Real b) { return hn::Add(a.raw, b.raw); }
TAPCUT_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.raw, b.raw); }
TAPCUT_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.raw, b.raw); }
TAPCUT_INLINE Real operator/(Real a, Real b) { return hn::Div(a.raw, b.raw); }
TAPCUT_INLINE Bits operator+(Bits a, Bits b) { return hn::Add(a.raw, b.raw); }
TAPCUT_INLINE Bits operator*(Bits a, Bits b) { return hn::Mul(a.raw, b.raw); }
TAPCUT_INLINE Bits operator&(Bits a, Bits b) { return hn::And(a.raw, b.raw); }
TAPCUT_INLINE Bits operator^(Bits a, Bits b) { return hn::Xor(a.raw, b.raw); }

TAPCUT_INLINE Real load(const float* from) { return hn::LoadU(FloatTag(), from); }
TAPCUT_INLINE void store(float* to, Real value) { hn::StoreU(value.raw, FloatTag(), to); }
TAPCUT_INLINE Real minimum(Real a, Real b) { return hn::Min(a.raw, b.raw); }
TAPCUT_INLINE Real maximum(Real a, Real b) { return hn::Max(a.raw, b.raw); }
TAPCUT_INLINE Real absolute(Real value) { return hn::Abs(value.raw); }
TAPCUT_INLINE Real ifLess(Real a, Real b, Real then, Real otherwise) {
    return hn::IfThenElse(hn::Lt(a.raw, b.raw), then.raw, otherwise.raw);
}
TAPCUT_INLINE Bits toBits(Real value) { return hn::BitCast(BitsTag(), value.raw); }
TAPCUT_INLINE Real fromBits(Bits bits) { return hn::BitCast(FloatTag(), bits.raw); }
TAPCUT_INLINE Real toReal(Bits integer) {
    return hn::ConvertTo(FloatTag(), hn::BitCast(hn::RebindToSigned<FloatTag>(), integer.raw));
}
template <int Count> TAPCUT_INLINE Bits shiftLeft(Bits bits) { return hn::ShiftLeft<Count>(bits.raw); }
template <int Count> TAPCUT_INLINE Bits shiftRight(Bits bits) { return hn::ShiftRight<Count>(bits.raw); }
TAPCUT_INLINE Bits countFrom(uint32_t first) { return Bits(hn::Iota(BitsTag(), 0)) + first; }
TAPCUT_INLINE float largestLane(Real value) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), value.raw)); }
// clang-format on
