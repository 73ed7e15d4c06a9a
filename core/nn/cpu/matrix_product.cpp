#include "core/nn/cpu/matrix_product.h"

#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "core/base/error.h"

namespace tapcut::nn {
namespace {

using Type = dnnl::memory::data_type;
using Layout = dnnl::memory::format_tag;

const dnnl::engine& engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

/// OpenMP's limit belongs to the thread, and XGBoost reads it too.
class OneThread {
public:
    OneThread() { omp_set_num_threads(1); }
    ~OneThread() { omp_set_num_threads(before_); }
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;

private:
    int before_ = omp_get_max_threads();
};

/// A convolution of one pixel, because on AVX2 oneDNN's matmul packs its weights anew in every call.
dnnl::convolution_forward::primitive_desc describe(int rows, int inputs, int outputs, Type weights) {
    const bool bytes = weights == Type::s8;
    const dnnl::memory::desc from({1, inputs, 1, rows}, bytes ? Type::u8 : Type::f32, Layout::nhwc);
    const dnnl::memory::desc kernel({outputs, inputs, 1, 1}, weights, Layout::any);
    const dnnl::memory::desc to({1, outputs, 1, rows}, bytes ? Type::s32 : Type::f32, Layout::nhwc);
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    const auto kind = dnnl::prop_kind::forward_inference;
    const auto direct = dnnl::algorithm::convolution_direct;
#if DNNL_VERSION_MAJOR < 3
    return {{kind, direct, from, kernel, to, {1, 1}, {0, 0}, {0, 0}}, attributes, engine()};
#else
    return {engine(), kind, direct, from, kernel, to, {1, 1}, {0, 0}, {0, 0}, attributes};
#endif
}

}  // namespace

struct MatrixProduct::Plan {
    Plan(int rows, int inputs, int outputs, Type type, const void* values) {
        const OneThread alone;
        const auto description = describe(rows, inputs, outputs, type);
        product = dnnl::convolution_forward(description);
        from = description.src_desc();
        to = description.dst_desc();
        scratch = description.scratchpad_desc();
        weights = {description.weights_desc(), engine()};
        dnnl::memory plain({{outputs, inputs, 1, 1}, type, Layout::oihw}, engine(),
                           const_cast<void*>(values));
        dnnl::reorder(plain, weights).execute(dnnl::stream(engine()), plain, weights);
    }

    dnnl::primitive product;
    dnnl::memory weights;
    dnnl::memory::desc from;
    dnnl::memory::desc to;
    dnnl::memory::desc scratch;
};

MatrixProduct::MatrixProduct(int rows, int inputs, int outputs, const float* weights)
    : plan_(std::make_shared<Plan>(rows, inputs, outputs, Type::f32, weights)) {}

MatrixProduct::MatrixProduct(int rows, int inputs, int outputs, const int8_t* weights)
    : plan_(std::make_shared<Plan>(rows, inputs, outputs, Type::s8, weights)) {}

std::string MatrixProduct::version() {
    const dnnl::version_t& own = *dnnl::version();
    return text(" oneDNN ", own.major, ".", own.minor, " ", static_cast<int>(dnnl::get_effective_cpu_isa()));
}

void MatrixProduct::multiply(const void* from, void* to) const {
    thread_local const dnnl::stream stream(engine());
    thread_local std::vector<char> scratch;
    scratch.resize(std::max(scratch.size(), plan_->scratch.get_size()));
    const OneThread alone;
    plan_->product.execute(stream, {{DNNL_ARG_SRC, {plan_->from, engine(), const_cast<void*>(from)}},
                                    {DNNL_ARG_WEIGHTS, plan_->weights},
                                    {DNNL_ARG_DST, {plan_->to, engine(), to}},
                                    {DNNL_ARG_SCRATCHPAD, {plan_->scratch, engine(), scratch.data()}}});
}

}  // namespace tapcut::nn
