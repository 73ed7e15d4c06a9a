#include "app/chosen_model.h"
#include "app/options.h"
#include "core/io/weights/embedding_shelf.h"
#include "core/io/weights/sam_weights.h"

namespace tapcut {
namespace {

class WeightsCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        app->add_option("--cache-limit", gigabytes_,
                        "The most that embeddings may take on disk from now on; 0 keeps none")
            ->type_name("GB")
            ->check(within(0, 1e5));
        app->add_flag("--clear-cache", clear_, "Delete the embeddings; they are made again when needed");
    }

    void run() override {
        const EmbeddingShelf shelf;
        if (gigabytes_) shelf.setLimit(std::llround(*gigabytes_ * 1e9));
        if (clear_) shelf.clear();
        Json result;
        std::string words;
        // Tidying up must not need a network.
        if (!gigabytes_ && !clear_) {
            showingDownload(fetchSamWeights);
            result["weights"] = samFolder().string();
            words = text("The weights of SAM 2.1 are ready in ", samFolder().string(), ".\n");
        }
        const int64_t used = shelf.usedBytes();
        const int64_t limit = EmbeddingShelf::limit();
        result.update({{"embeddings", shelf.folder().string()},
                       {"embeddings_bytes", used},
                       {"embeddings_limit", limit}});
        print(result,
              text(words, "Embeddings take ", fixed(static_cast<double>(used) / 1e9, 2), " GB of at most ",
                   static_cast<double>(limit) / 1e9, " GB in ", shelf.folder().string(), "."));
    }

private:
    std::optional<double> gigabytes_;
    bool clear_ = false;
};

}  // namespace

std::unique_ptr<Command> weightsCommand() {
    return std::make_unique<WeightsCommand>();
}

}  // namespace tapcut
