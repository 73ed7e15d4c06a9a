// Everything about a GPU solve but the calls to CUDA, so that tests can run it on the host.
#pragma once

#include <algorithm>

#include "core/infer/sweep/sweeper.h"
#include "gpu/colour_kernel.h"
#include "gpu/tile_kernel.h"

namespace tapcut::gpu {

/// Serves one Grid, and keeps a copy of it on the device between runs.
///
/// A Backend has allocate, upload, download, launch (for a TileKernel), and threadsFor and persist (for a
/// ColourKernel). Its calls take effect in order, and it throws DeviceError.
template <class Backend>
class DeviceSweeper final : public sweep::Sweeper {
public:
    bool supports(const sweep::Plan& plan) const override {
        return plan.spins() || plan.method == Method::MeanField || plan.method == Method::Tap2;
    }

    Summary run(sweep::Grid& grid, const sweep::Run& run) override {
        upload(grid);
        Plane<uint8_t>& awake = grid.awake();
        if (run.tolerance > 0 && std::count(awake.begin(), awake.end(), 1) == 0) {
            return {grid.plan().method, 0, Stop::Converged, true};
        }
        const Summary summary = advance(grid.plan(), run);
        download(grid);
        std::fill(awake.begin(), awake.end(), summary.stop == Stop::Converged ? 0 : 1);
        return summary;
    }

    /// Copies the rows that changed on the host.
    void upload(sweep::Grid& grid) {
        const sweep::Layout& layout = grid.plan().layout;
        std::vector<uint8_t>& edited = grid.edited();
        if (reserve(data_, layout.size())) std::fill(edited.begin(), edited.end(), 1);
        for (auto first = edited.begin(); (first = std::find(first, edited.end(), 1)) != edited.end();) {
            const auto last = std::find(first, edited.end(), 0);
            const auto startOf = [&](auto band) {
                return static_cast<size_t>(((band - edited.begin()) * sweep::kTileHeight + 1) *
                                           layout.rowStride());
            };
            const size_t extent = layout.split ? layout.size() : layout.pitch();
            const size_t begin = first == edited.begin() ? 0 : startOf(first);
            const size_t end = last == edited.end() ? extent : startOf(last);
            for (size_t plane = 0; plane + extent <= layout.size(); plane += extent) {
                backend_.upload(data_.get() + plane + begin, grid.data() + plane + begin,
                                (end - begin) * sizeof(float));
            }
            std::fill(first, last, 0);
        }
        if (grid.tables().empty()) return;
        reserve(tables_, grid.tables().size());
        backend_.upload(tables_.get(), grid.tables().data(), grid.tables().size() * sizeof(float));
    }

    /// Sweeps the copy on the device.
    Summary advance(const sweep::Plan& plan, const sweep::Run& run) {
        Summary summary{plan.method, 0, Stop::IterationLimit, true};
        const bool watches = run.tolerance > 0;
        // Short enough to notice a cancellation, and to stay clear of a desktop's watchdog on large grids.
        const auto affordable =
            static_cast<int>(std::clamp(4e9 / static_cast<double>(plan.layout.size()), 1.0, 128.0));
        const int batch = watches ? std::min(16, affordable) : affordable;
        reserve(flag_, 1);
        while (summary.iterations < run.sweeps && summary.stop == Stop::IterationLimit) {
            const int sweeps = std::min(batch, run.sweeps - summary.iterations);
            int moving = 0;
            if (watches) backend_.upload(flag_.get(), &moving, sizeof moving);
            launch({plan, run.clock(summary.iterations), sweeps, run.tolerance,
                    watches ? flag_.get() : nullptr});
            backend_.download(&moving, flag_.get(), sizeof moving, sizeof moving, 1);
            summary.iterations += sweeps;
            if (watches && moving == 0) summary.stop = Stop::Converged;
            if (run.cancel.requested()) summary.stop = Stop::Cancelled;
        }
        return summary;
    }

    Backend& backend() { return backend_; }

private:
    template <class T>
    struct Buffer {
        std::shared_ptr<void> memory;
        size_t count = 0;
        T* get() const { return static_cast<T*>(memory.get()); }
    };

    struct Batch {
        const sweep::Plan& plan;
        sweep::Clock clock;
        int sweeps;
        float tolerance;
        int* moving;
    };

    /// True if the buffer is new.
    template <class T>
    bool reserve(Buffer<T>& buffer, size_t count) {
        if (count <= buffer.count) return false;
        buffer = {};
        buffer = {backend_.allocate(count * sizeof(T)), count};
        return true;
    }

    void download(sweep::Grid& grid) {
        const sweep::Plan& plan = grid.plan();
        const sweep::Layout& layout = plan.layout;
        const ptrdiff_t start = layout.site(0, 0) + plan.marginalChannel() * layout.pitch();
        const ptrdiff_t floats =
            layout.split ? (layout.channels - plan.marginalChannel()) * layout.pitch() : layout.width;
        backend_.download(grid.data() + start, data_.get() + start, floats * sizeof(float),
                          layout.rowStride() * sizeof(float), layout.height);
    }

    void launch(const Batch& batch) {
        const sweep::Plan& plan = batch.plan;
        if (plan.spins()) return plan.directions == 2 ? launchSpins<2>(batch) : launchSpins<4>(batch);
        if (plan.method == Method::Tap2)
            return launchColours(batch, sweep::scalar::LabelTapUpdate<2>{plan, tables_.get()});
        launchColours(batch, sweep::scalar::LabelTapUpdate<1>{plan, tables_.get()});
    }

    template <int D>
    void launchSpins(const Batch& batch) {
        switch (batch.plan.method) {
            case Method::Tap2:
                return launchTiles<TileKernel<2, D>>(batch);
            case Method::Tap3:
                return launchTiles<TileKernel<3, D>>(batch);
            case Method::BeliefPropagation:
                return launchColours(batch, sweep::scalar::SpinBeliefUpdate<D>{});
            case Method::Gibbs:
                return launchColours(batch, sweep::scalar::SpinGibbsUpdate<D>{});
            default:
                return launchTiles<TileKernel<1, D>>(batch);
        }
    }

    template <class Kernel>
    void launchTiles(const Batch& batch) {
        const sweep::Layout& layout = batch.plan.layout;
        ptrdiff_t from = batch.plan.marginalChannel() * layout.pitch();
        ptrdiff_t to = batch.plan.workChannel() * layout.pitch();
        // An even number of launches leaves the result where it started. The last always has a step.
        int remaining = batch.sweeps;
        for (int launches = (remaining + 2 * Kernel::kHalo - 1) / (2 * Kernel::kHalo) * 2; launches > 0;
             --launches) {
            const int steps = remaining / launches;
            backend_.launch(Kernel{layout, data_.get(), from, to, steps, batch.tolerance,
                                   launches == 1 ? batch.moving : nullptr});
            std::swap(from, to);
            remaining -= steps;
        }
    }

    template <class Update>
    void launchColours(const Batch& batch, const Update& update) {
        ColourKernel<Update> kernel{update,      batch.plan.layout, data_.get(),     nullptr,
                                    batch.clock, batch.sweeps,      batch.tolerance, batch.moving};
        const int threads = backend_.threadsFor(kernel);
        reserve(scratch_, static_cast<size_t>(std::max(batch.plan.scratchValues(), 1)) * threads);
        kernel.scratch = scratch_.get();
        backend_.persist(kernel, threads);
    }

    Backend backend_;
    Buffer<float> data_;
    Buffer<float> tables_;
    Buffer<float> scratch_;
    Buffer<int> flag_;
};

}  // namespace tapcut::gpu
