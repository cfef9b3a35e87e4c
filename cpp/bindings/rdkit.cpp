// Reads what RDKit's bit vectors give from `ToBinary`, which is its fastest way out.
#include <string_view>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

/// Three little-endian 32-bit integers: -32 for the version, the bits, and the set bits. Then, for
/// each set bit, the number of clear bits before it.
class BinaryBits {
 public:
  BinaryBits(std::string_view bytes, std::size_t row) : bytes_(bytes), row_(row) {}

  /// The first bit goes in a byte's highest, as `numpy.packbits` has it.
  void unpack(std::size_t bits, std::uint8_t* out) {
    if (static_cast<std::int32_t>(take(4)) != -32)
      detail::reject_row(row_, "is in a format of RDKit's that is not known");
    if (const std::size_t own = take(4); own != bits)
      detail::reject_row(row_, "has ", own, " bits, but row 0 has ", bits);
    for (std::size_t left = take(4), bit = 0; left > 0; --left, ++bit) {
      bit += take_gap();
      if (bit >= bits) damaged();
      out[bit / 8] |= 0x80 >> bit % 8;
    }
  }

 private:
  [[noreturn]] void damaged() const {
    detail::reject("the bit vector in row ", row_, " is damaged");
  }

  std::uint32_t take(std::size_t count) {
    if (bytes_.size() < count) damaged();
    std::uint32_t value = 0;
    for (std::size_t i = count; i-- > 0;) value = value << 8 | static_cast<std::uint8_t>(bytes_[i]);
    bytes_.remove_prefix(count);
    return value;
  }

  /// Up to three low ones tell the further bytes, and each length counts on from the one before.
  std::size_t take_gap() {
    constexpr std::array<std::size_t, 4> kStarts{0, 0x80, 0x4080, 0x204080};
    if (bytes_.empty()) damaged();
    const int further = detail::lowest_one(~static_cast<std::uint64_t>(bytes_[0]) | 8);
    return kStarts[further] + (take(further + 1) >> std::min(further + 1, 3));
  }

  std::string_view bytes_;
  std::size_t row_;
};

}  // namespace

void bind_rdkit(py::module_& module) {
  module.def("pack_rdkit_bits", [](const std::vector<std::string_view>& vectors, std::size_t bits) {
    const std::size_t bytes = detail::divide_up(std::max<std::size_t>(bits, 1), 8);
    Buffer<std::uint8_t> packed(vectors.size() * bytes, 0);
    for (std::size_t row = 0; row < vectors.size(); ++row)
      BinaryBits(vectors[row], row).unpack(bits, &packed[row * bytes]);
    return to_array(std::move(packed), bytes);
  });
}

}  // namespace nnclust::python
