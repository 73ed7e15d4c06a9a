#include "core/io/files/json_file.h"
#include "core/io/weights/sam_weights.h"
#include "core/nn/cpu/cpu_operators.h"
#include "core/nn/safetensors.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class SamTest : public QObject {
    Q_OBJECT

    static constexpr int kWidth = 288;
    static constexpr int kHeight = 256;

    /// This and the mask are as in make_reference.py.
    static cv::Mat3b pattern() {
        cv::Mat3b picture(kHeight, kWidth);
        picture.forEach([](cv::Vec3b& pixel, const int* at) {
            const int y = at[0];
            const int x = at[1];
            const int grain = (x * 7 + y * 13) % 23;
            const bool inside = (x - 120) * (x - 120) + (y - 125) * (y - 125) < 70 * 70;
            pixel = cv::Vec3i(30 + x / 2, 60 + y / 2 + grain, (inside ? 200 : 40) + grain);
        });
        return picture;
    }

    static std::vector<float> earlierMask() {
        std::vector<float> mask(kWidth * kHeight / 16);
        for (int i = 0; i < std::ssize(mask); ++i)
            mask[i] =
                8 - static_cast<float>(std::abs(i % (kWidth / 4) - 28) + std::abs(i / (kWidth / 4) - 30)) / 2;
        return mask;
    }

    /// The root mean square error of the samples, over the spread of all values. value(channel, x, y) gives
    /// ours.
    template <class Value>
    static double errorFrom(const Json& reference, int channels, const nn::TokenGrid& grid, Value value) {
        double squares = 0;
        for (int i = 0; const double expected : reference.at("values")) {
            squares +=
                std::pow(value(i * 11 % channels, i * 7 % grid.width(), i * 5 % grid.height()) - expected, 2);
            ++i;
        }
        return std::sqrt(squares / static_cast<double>(reference.at("values").size())) /
               reference.at("spread").get<double>();
    }

    static double errorFrom(const Json& reference, const nn::Tensor& tensor, const nn::TokenGrid& grid) {
        const std::vector<float> values = nn::cpuOperators().download(tensor);
        const auto channels = static_cast<int>(values.size() / grid.tokens());
        return errorFrom(reference, channels, grid, [&](int channel, int x, int y) {
            int token = 0;
            while (grid.placeOf(token).x != x || grid.placeOf(token).y != y) ++token;
            return values[token * channels + channel];
        });
    }

    static void compare(const nn::Weights& weights, const nn::HieraShape& shape, nn::Precision precision,
                        double bound) {
        using Kind = nn::SamPoint::Kind;
        // Another file of samples goes with another size of the network.
        const Json reference = Json::parse(
            readFile(qEnvironmentVariable("TAPCUT_SAM_REFERENCE", TAPCUT_FIXTURES "/sam-reference.json")
                         .toStdString()));
        const cv::Mat3b pixels = pattern();
        const nn::Picture picture{pixels.data, kWidth, kHeight};
        const nn::SamEncoder encoder(nn::cpuOperators(), weights, shape, precision);
        const nn::SamEncoder::Stages stages = encoder.stagesOf(picture);
        nn::SamEmbedding embedding = encoder.embed(picture, stages);
        const nn::TokenGrid grid = embedding.grid;
        double worst = 0;
        const auto note = [&](const std::string& name, double error) {
            worst = std::max(worst, error);
            QVERIFY2(error < bound, text(name, ": ", error).c_str());
        };
        for (int stage = 0; stage < 4; ++stage)
            note(text("stage ", stage),
                 errorFrom(reference[text("stage ", stage)], stages[stage], grid.withSide(8 >> stage)));
        for (int level = 0; level < 3; ++level)
            note(text("level ", level), errorFrom(reference[text("level ", level)], embedding.levels[level],
                                                  grid.withSide(2 << level)));

        const nn::SamDecoder decoder(nn::cpuOperators(), weights, precision);
        const std::map<std::string, nn::SamQuestion> questions = {
            {"click", {{{Kind::Object, 0.4F, 0.45F}}, {}}},
            {"box",
             {{{Kind::Background, 0.7F, 0.2F}, {Kind::TopLeft, 0.15F, 0.2F}, {Kind::BottomRight, 0.7F, 0.8F}},
              {}}},
            {"mask", {{{Kind::Object, 0.4F, 0.45F}, {Kind::Background, 0.5F, 0.6F}}, earlierMask()}}};
        for (const auto& [name, question] : questions) {
            const nn::SamAnswer answer = decoder.answer(embedding, question);
            decoder.prepare(embedding);  // The first question does without.
            note(name, errorFrom(reference[name], 4, grid.withSide(8), [&](int mask, int x, int y) {
                     return answer.logOdds[mask][y * kWidth / 4 + x];
                 }));
            for (int mask = 0; mask < 4; ++mask)
                note(name + "'s score",
                     std::abs(answer.expectedIou[mask] - reference[name]["scores"][mask].get<double>()));
        }
        qInfo("The worst error is %g of the spread.", worst);
    }

    static Bytes fileWith(const std::string& header, size_t data) {
        const std::string padded = header + std::string(-header.size() % 8, ' ');
        const uint64_t length = padded.size();
        return Bytes(reinterpret_cast<const char*>(&length), sizeof length) + padded + Bytes(data, 0);
    }

private slots:
    void everyStageMatchesTheReference() {
        readSamWeights(samFolder(),
                       [](const nn::Weights& weights, const nn::HieraShape& shape, const std::string&) {
                           compare(weights, shape, nn::Precision::Float, 0.002);
                           compare(weights, shape, nn::Precision::Integer, 0.2);
                       });
    }

    void theReaderFindsArraysAndRefusesBadOnes() {
        const std::string header = R"({"a": {"dtype": "F32", "shape": [2, 3], "data_offsets": [8, 32]}})";
        const Bytes good = fileWith(header, 32);
        QVERIFY(nn::Safetensors(good).find("a", {2, 3}) ==
                reinterpret_cast<const float*>(good.data() + good.size() - 24));
        const auto complaint = [](const Bytes& bytes, const char* name = "a",
                                  const nn::Shape& shape = {2, 3}) {
            return errorOf([&] { nn::Safetensors(bytes).find(name, shape); });
        };
        TAPCUT_CONTAINS(complaint(good, "b"), "no array named");
        TAPCUT_CONTAINS(complaint(good, "a", {3, 2}), "F32[2,3], and not as F32[3,2]");
        TAPCUT_CONTAINS(complaint(fileWith(header, 31)), "cut short");
        TAPCUT_CONTAINS(complaint(good.substr(0, 20)), "header is cut short");
        TAPCUT_CONTAINS(complaint("<html>Not found</html>"), "not a safetensors file");
        TAPCUT_CONTAINS(
            complaint(fileWith(R"({"a": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 20]}})", 32)),
            "wrong length");
        TAPCUT_CONTAINS(
            complaint(fileWith(R"({"a": {"dtype": "F32", "shape": [-2, 3], "data_offsets": [0, 24]}})", 32)),
            "not described");
    }
};

TAPCUT_SUITE(SamTest)
#include "sam_test.moc"
