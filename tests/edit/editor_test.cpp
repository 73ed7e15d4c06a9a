#include <opencv2/imgproc.hpp>

#include "core/edit/proposal.h"
#include "core/io/models/named_models.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/train.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class EditorTest : public QObject {
    Q_OBJECT

    /// An editor whose masks never lag.
    struct Sitting {
        explicit Sitting(const cv::Mat3b& image, const Annotation& start = {},
                         const std::shared_ptr<const Model>& model = loadModel("classic"))
            : runner(std::make_shared<Image>(image)),
              editor(start.size.empty() ? Annotation{image.size()} : start, {model}) {}

        void give(const Prompt& prompt) {
            isRegion(prompt) ? editor.dragNewRegion(prompt) : editor.prompt(prompt);
            editor.finish(runner);
        }

        RunMask mask(size_t index) const { return editor.objects().at(index)->mask; }

        JobRunner runner;
        Editor editor;
    };

    static Stroke line(cv::Point from, cv::Point to, uint8_t label = kObject) {
        return {Stroke::Kind::Mark, label, 3, {from, to}};
    }

    static cv::Mat3b discs(const std::vector<std::tuple<cv::Point, int, cv::Scalar>>& all) {
        cv::Mat3b image(160, 240, cv::Vec3b(60, 110, 70));
        for (const auto& [centre, radius, colour] : all)
            cv::circle(image, centre, radius, colour, cv::FILLED);
        return image;
    }

    static const Model& automaticModel() {
        static const Model model = [] {
            std::vector<LabelledImage> images;
            for (const int seed : {1, 2}) images.push_back({"", creature(seed).image, creature(seed).truth});
            return train(images, {"ground", "creature"}, {}).model;
        }();
        return model;
    }

    const cv::Scalar red_{40, 40, 220};
    const cv::Scalar blue_{230, 120, 30};

private slots:
    void aBoxElsewhereIsAnotherObjectAndOneRoundTheSameIsNot() {
        Sitting sitting(discs({{{50, 80}, 25, red_}, {{180, 80}, 25, red_}}));
        sitting.give(cv::Rect(20, 50, 60, 60));
        sitting.give(cv::Rect(15, 45, 72, 70));
        QCOMPARE(sitting.editor.objects().size(), 1);
        const RunMask first = sitting.mask(0);
        sitting.give(cv::Rect(150, 50, 60, 60));
        QVERIFY(sitting.mask(0) == first && first.contains({50, 80}) && sitting.mask(1).contains({180, 80}));
        sitting.editor.undo();
        QCOMPARE(sitting.editor.objects().size(), 1);
    }

    void neighboursAreProtectedButAnObjectMayLieInsideAnother() {
        const cv::Mat3b image = discs({{{80, 80}, 60, red_}, {{160, 80}, 30, red_}, {{70, 80}, 12, blue_}});
        const std::vector<cv::Rect> boxes = {{16, 16, 128, 128}, {120, 45, 76, 70}, {54, 64, 32, 32}};
        Sitting sitting(image);
        std::vector<ObjectPrompts> shapes;
        for (const cv::Rect& box : boxes) {
            sitting.give(box);
            shapes.push_back({{box}, static_cast<uint8_t>(shapes.size() + 1)});
        }
        QVERIFY(sitting.mask(1).contains({170, 80}) && sitting.mask(1).within(sitting.mask(0)).empty());
        TAPCUT_BELOW(std::abs(sitting.mask(2).area() - 441), 40);
        cv::Mat1b numbered(image.size(), 0);
        for (const int index : {0, 1, 2}) sitting.mask(index).paint(numbered, index + 1);
        const Labelling result =
            labelImage(image, {loadModel("classic")}, shapes, {.map = Request::Map::Exact});
        QVERIFY(same(result.labels, numbered));
        // The red discs touch and have one colour, so their shapes are only guessed.
        for (const int label : {0, 1, 2, 3})
            TAPCUT_BELOW(
                label == 1 || label == 2 ? 0.6 : 0.8,
                cv::mean(result.probability.over(label, sitting.editor.bounds()), numbered == label)[0]);
    }

    void aNucleusStaysInItsCellWhichStaysWholeBeneathIt() {
        Sitting sitting(discs({{{80, 80}, 60, red_}, {{200, 80}, 25, red_}, {{70, 80}, 12, blue_}}));
        sitting.give(cv::Rect(16, 16, 128, 128));
        sitting.give(line({70, 74}, {70, 86}));
        sitting.editor.accept();
        sitting.give(clickAt({70, 80}));
        TAPCUT_BELOW(std::abs(sitting.mask(1).area() - 441), 40);
        const RunMask beneath = sitting.mask(0).within(sitting.mask(1));
        QVERIFY(beneath.area() > 400);
        sitting.editor.snap(sitting.editor.objects()[0]->id);
        sitting.editor.finish(sitting.runner);
        QVERIFY(sitting.mask(0).within(sitting.mask(1)) == beneath);
    }

    void aBoxRoundPartOfAnImportedObjectIsAnother() {
        const cv::Mat3b image = discs({{{80, 80}, 60, red_}});
        const RunMask imported(cv::Rect(20, 20, 120, 120));
        const ObjectClass kind = newClass("thing", {});
        Sitting sitting(image, {image.size(), {kind}, {{kind.id, "", imported}}});
        sitting.editor.select(1);
        sitting.give(cv::Rect(20, 20, 120, 70));
        QVERIFY(sitting.editor.objects().size() == 2 && sitting.mask(0) == imported);
    }

    void aSceneStrokeCorrectsAProposalAndSparesABoxedObject() {
        const cv::Mat3b image = discs({{{50, 80}, 25, red_}, {{120, 80}, 25, red_}, {{190, 80}, 25, blue_}});
        Annotation proposal{
            .size = image.size(), .classes = {newClass("a", {}), newClass("b", {})}, .doubt = 0.1};
        for (const int x : {30, 100})
            proposal.objects.push_back({proposal.classes[0].id, "", RunMask(cv::Rect(x, 60, 40, 40))});
        Sitting sitting(image, proposal);
        sitting.editor.setSceneMode(true);
        sitting.editor.chooseClass(proposal.classes[1].id);
        sitting.give(line({115, 80}, {125, 80}));
        const cv::Mat1b corrected = classPlane(sitting.editor.annotation());
        QVERIFY(corrected(80, 50) == 1 && corrected(80, 120) == 2);
        sitting.give(cv::Rect(160, 50, 60, 60));
        const AnnotatedObject boxed = *sitting.editor.current();
        sitting.editor.chooseClass(proposal.classes[0].id);
        sitting.give(line({10, 150}, {30, 150}));
        const AnnotatedObject* after = objectWithId(sitting.editor.objects(), boxed.id);
        QVERIFY(after->classId == boxed.classId && after->mask == boxed.mask && sitting.editor.paintsScene());
    }

    void clickedPartsOutlastAStrokeElsewhere() {
        for (int seed = 0; seed < 4; ++seed) {
            const Picture picture = camouflaged(seed);
            Sitting sitting(picture.image);
            for (const int step : {-25, 0, 25}) sitting.give(clickAt(picture.centre + cv::Point(step, 0)));
            const RunMask clicked = sitting.mask(0);
            const Stroke corner = line({3, 146}, {14, 146}, kBackground);
            sitting.give(corner);
            QVERIFY(sitting.mask(0) == clicked || !corner.pixels({200, 150}).within(clicked).empty());
        }
    }

    void aFirstBackgroundClickLetsAClickedObjectGrow() {
        const Picture picture = creature(1);
        TAPCUT_BELOW(0.9, iou(labelled(picture.image,
                                       {clickAt(picture.centre, kObject, 6), clickAt({9, 9}, kBackground, 6)},
                                       "grabcut")
                                  .labels,
                              picture.truth));
    }

    void aCorrectionTakesAWholeWrongPartAndNoOther() {
        for (const int scale : {1, 6}) {
            const Picture picture = creature(2, cv::Size(200, 150) * scale);
            const RunMask truth(picture.truth);
            const RunMask bulge(
                cv::Rect(picture.centre + cv::Point(-15, -45) * scale, cv::Size(30, 30) * scale));
            const RunMask far(cv::Rect(cv::Point(2, 135) * scale, cv::Size(12, 12) * scale));
            const ObjectClass kind = newClass("imported", {});
            Sitting sitting(picture.image,
                            {picture.truth.size(), {kind}, {{kind.id, "", truth.united(bulge).united(far)}}});
            sitting.editor.select(sitting.editor.objects()[0]->id);
            sitting.give(line(picture.centre + cv::Point(-8, -38) * scale,
                              picture.centre + cv::Point(8, -38) * scale, kBackground));
            QVERIFY(far.without(sitting.mask(0)).empty());
            TAPCUT_BELOW(0.97,
                         iou(sitting.mask(0).without(far).pixels(sitting.editor.bounds()), picture.truth));
        }
    }

    void regionsAndSnappingLeaveAScenesOtherClasses() {
        const Picture picture = creature(0);
        const Classes classes = {newClass("creature", {}), newClass("sky", {})};
        const RunMask sky(cv::Rect(0, 0, 200, picture.centre.y - 20));
        const RunMask rough = RunMask(dilated(picture.truth, 3)).without(sky);
        Sitting sitting(picture.image,
                        {{200, 150},
                         classes,
                         {{classes[0].id, "", rough, false, true}, {classes[1].id, "", sky, false, true}}});
        sitting.editor.snap(sitting.editor.current()->id);
        sitting.editor.finish(sitting.runner);
        TAPCUT_BELOW(sitting.mask(0).without(RunMask(picture.truth)).area(),
                     rough.without(RunMask(picture.truth)).area() / 3.0);
        const RunMask snapped = sitting.mask(0);
        for (const Prompt& region : {Prompt(picture.box), Prompt(Vertices{{2, 100}, {30, 100}, {16, 140}})}) {
            sitting.give(region);
            QVERIFY(!sitting.editor.current()->mask.empty() && sitting.mask(0) == snapped &&
                    sitting.mask(1) == sky);
            sitting.editor.accept();
            QVERIFY(sitting.editor.paintsScene());
        }
    }

    void aProposalStaysOneUntilItsObjectsAreTouched() {
        Picture picture = creature(5);
        picture.image(cv::Rect(picture.centre, cv::Size(6, 6))).copyTo(picture.image(cv::Rect(8, 8, 6, 6)));
        const std::shared_ptr<const Model> model = completed(automaticModel());
        const Annotation proposal = propose(picture.image, model, false);
        QVERIFY(same(classPlane(proposal), labelImage(picture.image, {model}, {{}}).labels));
        QCOMPARE(classPlane(proposal)(11, 11), 1);
        Sitting sitting(picture.image, proposal);
        Editor& editor = sitting.editor;
        editor.changeClass({editor.classes()[0].id, "renamed", 0x123456});
        editor.setHidden(editor.objects()[0]->id, true);
        editor.addClass("another");
        editor.removeClass(editor.currentClass());
        QVERIFY(editor.isProposal());
        editor.remove(editor.objects()[0]->id);
        QVERIFY(!editor.isProposal());
    }

    void aSceneUsesAnAutomaticModel() {
        const Picture picture = creature(5);
        const std::shared_ptr<const Model> model = completed(automaticModel());
        Sitting sitting(picture.image, {{200, 150}, {newClass("creature", {})}}, model);
        sitting.editor.setSceneMode(true);
        sitting.give(clickAt({9, 9}, kBackground));
        const cv::Mat1b labels = classPlane(sitting.editor.annotation());
        TAPCUT_BELOW(0.9, iou(labels, picture.truth));
        QVERIFY(same(labels, labelImage(picture.image, {model}, {{{clickAt({9, 9}, kBackground)}}}).labels));
    }

    void inkIsTheNewestStrokeOnEachPixel() {
        cv::RNG random(1);
        Prompts prompts;
        std::vector<cv::Mat1b> planes = {cv::Mat1b(40, 50, kUnmarked)};
        for (int index = 0; index < 60; ++index) {
            const auto point = [&] { return cv::Point(random.uniform(-5, 55), random.uniform(-5, 45)); };
            const Stroke stroke{static_cast<Stroke::Kind>(random.uniform(0, 3)),
                                static_cast<uint8_t>(random.uniform(0, 2)),
                                random.uniform(2, 9),
                                {point(), point(), point()}};
            stroke.paint(planes.emplace_back(planes.back().clone()),
                         stroke.kind == Stroke::Kind::Mark ? stroke.label : kUnmarked);
            prompts.add(stroke);
            for (const size_t count : {prompts.size(), static_cast<size_t>(random.uniform(0, index + 1))})
                QVERIFY(same(prompts.first(count).ink({50, 40}).marks.plane({0, 0, 50, 40}), planes[count]));
        }
    }
};

TAPCUT_SUITE(EditorTest)
#include "editor_test.moc"
