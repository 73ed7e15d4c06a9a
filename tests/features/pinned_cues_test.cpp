// Stored models hold weights for cues by name, so a cue's values must never change. To pin a new cue, run
// this suite with TAPCUT_PIN_CUES=1 and check that the fixture has only gained lines.
#include <iomanip>

#include "core/base/mat_view.h"
#include "core/features/colour/boundary_cues.h"
#include "core/features/colour/edge_features.h"
#include "core/features/pretrained/verdict.h"
#include "core/features/scene_cues.h"
#include "core/io/models/model_file.h"
#include "core/io/models/version1.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class PinnedCuesTest : public QObject {
    Q_OBJECT

    /// The plane's spread, and its means over the cells of a 3x3 grid.
    void note(const std::string& name, const cv::Mat1f& plane) {
        cv::Scalar mean;
        cv::Scalar spread;
        cv::meanStdDev(plane, mean, spread);
        std::vector<double>& digest = found_[name] = {spread[0]};
        for (int cell = 0; cell < 9; ++cell) {
            const auto third = [](int length, int index) {
                return cv::Range(length * index / 3, std::max(length * (index + 1) / 3, 1));
            };
            digest.push_back(cv::mean(plane(third(plane.rows, cell / 3), third(plane.cols, cell % 3)))[0]);
        }
    }

    /// A blurred and displaced truth, as an earlier stage might give.
    cv::Mat1f guess(cv::Size size) const {
        const cv::Rect whole = bounds(picture_.truth);
        const cv::Mat1f truth = indicator(reframe(picture_.truth, whole + cv::Point(4, 3), whole, size, 0));
        return blurred(truth, 2) * 10 - 5;
    }

    void notePromptedCues() {
        cv::Mat1b marks(picture_.truth.size(), kUnmarked);
        marks(cv::Rect(picture_.centre, cv::Size(20, 3))) = kObject;
        marks(cv::Rect(5, 140, 150, 3)) = kBackground;
        const cv::Rect box = picture_.box;
        const std::vector<cv::Point2f> polygon = {box.tl(), cv::Point(box.br().x, box.y + 9), box.br(),
                                                  cv::Point(box.x + 12, box.br().y)};
        for (const Prompts& prompts : {Prompts{Marks::of(marks)}, Prompts{Marks::of(marks), box},
                                       Prompts{Marks::of(marks), polygon}}) {
            const View view(image_, prompts, image_.bounds(), {160, 120});
            Cues cues(view, {view.frame, view.image, guess(view.size())});
            for (const CueGroup& group : cueGroups()) {
                for (const std::string& name : group.names)
                    if (!name.starts_with("sam.")) note(text(nameOf(prompts.kind()), "/", name), cues[name]);
            }
        }
    }

    /// From made-up answers, so that only our own arithmetic is pinned.
    void notePretrainedCues() {
        const Prompts prompts{
            Vertices{{60, 30}, {150, 40}, {120, 130}}, clickAt({20, 20}, kBackground),
            Stroke{.size = 5, .points = {picture_.centre, picture_.centre + cv::Point(25, 5)}}};
        const Sight sight{image_.bounds(), 256};
        const View view(image_, prompts, image_.bounds(), {160, 120});
        Estimate estimate{view.frame, view.image, guess(view.size()) - 2};
        Candidates candidates{{prompts, estimate, sight, image_.size()}};
        cv::Mat1f merits(1, 8);
        for (int index = 0; index < merits.cols; ++index) {
            const cv::Mat1f logOdds = blurred(guess(sight.maskSize()), 1 + index) + index - 2;
            merits(index) = 0.9F - 0.03F * static_cast<float>(std::abs(index - 3));
            candidates.all.push_back(
                {logOdds, logOdds > 0, merits(index), index / kReadings, index % kReadings + 1});
        }
        for (size_t index = 0; const cv::Mat1f& trait : traitsOf(candidates, traitNames()))
            note("trait/" + traitNames()[index++], trait);
        for (const char* name : {"region+marks", "extent+core+mask"}) {
            const nn::SamQuestion question = phrased(name, candidates.evidence);
            std::vector<float> numbers;
            for (const auto& [kind, x, y] : question.points)
                numbers.insert(numbers.end(), {static_cast<float>(kind), x, y});
            note(text("question/", name), cv::Mat1f(numbers, true));
            if (!question.mask.empty()) note("question/mask", cv::Mat1f(question.mask, true));
        }
        estimate.verdict = std::make_shared<Verdict>(verdictOn(candidates, merits, prompts, estimate));
        Cues cues(view, estimate);
        for (const CueGroup& group : cueGroups()) {
            for (const std::string& name : group.names) {
                if (name.starts_with("sam.")) note(name, cues[name]);
            }
        }
    }

    void noteBoundaryAndEdgeCues() {
        const cv::Size coarse(100, 75);
        const BoundaryCues cues({image_.bounds(), image_.sample(image_.bounds(), coarse), guess(coarse)},
                                View(image_, {}, image_.bounds(), image_.size()));
        const Planes planes = cues.at(cues.doubtfulPixels({0, image_.size().height}));
        for (size_t index = 0; index < planes.size(); ++index)
            note("boundary/" + BoundaryCues::names()[index], planes[index]);
        for (const char* name : {"constant", "contrast", "sharp-contrast", "intensity", "chroma"}) {
            const std::vector<Plane<float>> weights = edgeWeights(picture_.image, {{name, 1}});
            for (int direction = 0; direction < 4; ++direction)
                note(text("edge/", name, "/", direction), asMat(weights[direction]));
        }
    }

    /// By their places, which is how models of version 1 refer to them.
    void noteSceneCues() {
        for (const auto& [usesPosition, scores] : {std::pair{true, 1}, {false, 3}}) {
            SceneCues cues(image_, 120 * 90, usesPosition);
            const cv::Mat1f score = guess(cues.view().size());
            std::vector<std::string> names = version1TreeInputs(usesPosition, scores);
            for (const std::string& name : SceneCues::names(usesPosition, scores)) {
                if (std::ranges::count(names, name) == 0) names.push_back(name);
            }
            const Planes all = {score, -score, score.mul(score) / 5 - 3};
            const Planes earlier(all.begin(), all.begin() + scores);
            for (int index = 0; const cv::Mat1f& plane : cues.planes(names, earlier))
                note(text("scene-", scores, "/", index++), plane);
            note(text("scene-", scores, "/own-colours"), cues.ownColours(earlier).back());
            note(text("scene-", scores, "/texture-edges"), asMat(cues.likeness()[1][0]));
        }
    }

    void pin() const {
        std::string lines;
        for (const auto& [name, digest] : found_) {
            lines += name;
            for (const double value : digest) lines += text(" ", std::setprecision(4), value);
            lines += "\n";
        }
        writeFile(fixture_, lines);
    }

    const Path fixture_ = Path(TAPCUT_FIXTURES) / "cues.txt";
    const Picture picture_ = creature(11);
    const Image image_{picture_.image};
    std::map<std::string, std::vector<double>> found_;

private slots:
    void everyCueHasItsPinnedValues() {
        notePromptedCues();
        noteBoundaryAndEdgeCues();
        noteSceneCues();
        notePretrainedCues();
        if (qEnvironmentVariableIsSet("TAPCUT_PIN_CUES")) pin();
        size_t pinned = 0;
        for (const QString& line :
             QString::fromStdString(readFile(fixture_)).split('\n', Qt::SkipEmptyParts)) {
            const QStringList words = line.split(' ');
            QVERIFY2(found_.contains(words[0].toStdString()), qPrintable(words[0]));
            for (int index = 1; const double value : found_[words[0].toStdString()]) {
                const double wanted = words[index++].toDouble();
                // Processors round differently, which moves a few pixels to another cell of a palette.
                const double allowed = 0.02 * words[1].toDouble() + 1e-3 * std::abs(wanted) + 1e-6;
                QVERIFY2(std::abs(value - wanted) <= allowed, qPrintable(line + text(": ", value).c_str()));
            }
            ++pinned;
        }
        QCOMPARE(pinned, found_.size());
    }
};

TAPCUT_SUITE(PinnedCuesTest)
#include "pinned_cues_test.moc"
