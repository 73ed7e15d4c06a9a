// Seeded random edits, with undo, saving and reopening between them. TAPCUT_SEEDS asks for more seeds.
#include <opencv2/imgproc.hpp>

#include "core/io/datasets/annotation_file.h"
#include "core/io/models/named_models.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class RandomEditsTest : public QObject {
    Q_OBJECT

    using Action = std::function<void(Editor&)>;

    struct Move {
        Action act;
        std::optional<Stroke> stroke;
        bool prompts = false;
    };

    static Stroke randomStroke(cv::RNG& random, const Picture& picture) {
        const int scale = picture.image.cols / 120;
        const auto near = [&](cv::Point point, int reach) {
            return point + cv::Point{random.uniform(-reach, reach), random.uniform(-reach, reach)} * scale;
        };
        constexpr std::array kKinds = {Stroke::Kind::Mark, Stroke::Kind::Mark,  Stroke::Kind::Mark,
                                       Stroke::Kind::Mark, Stroke::Kind::Erase, Stroke::Kind::Fix};
        Stroke stroke{kKinds[random.uniform(0, 6)],
                      static_cast<uint8_t>(random.uniform(0, 5) < 3),
                      random.uniform(1, 8) * scale,
                      {near(picture.centre, 30)}};
        for (int more = random.uniform(0, 3); more > 0; --more)
            stroke.points.push_back(near(stroke.points.back(), 16));
        return stroke;
    }

    static Move randomMove(cv::RNG& random, const Picture& picture, const Editor& editor) {
        const int id =
            editor.objects().empty() ? 0 : editor.objects()[random.next() % editor.objects().size()]->id;
        const cv::Size size = editor.size();
        const cv::Rect box(cv::Point{random.uniform(0, size.width / 2), random.uniform(0, size.height / 2)},
                           size * random.uniform(2, 5) / 8);
        const std::string classId = editor.classes()[random.next() % editor.classes().size()].id;
        const std::vector<Move> others = {
            {[=](Editor& e) { e.dragNewRegion(box); }, {}, true},
            {[=](Editor& e) {
                 e.dragNewRegion(Vertices{box.tl(), cv::Point(box.br().x, box.y), box.br()});
             },
             {},
             true},
            {[](Editor& e) { e.accept(); }},
            {[=](Editor& e) { e.select(id); }},
            {[=](Editor& e) { e.select(id); }},
            {[=](Editor& e) { e.chooseClass(classId); }},
            {[](Editor& e) { e.setSceneMode(!e.sceneMode()); }},
            {[=](Editor& e) {
                if (id != 0) e.remove(id);
            }},
            {[](Editor& e) { e.undo(); }},
            {[](Editor& e) { e.redo(); }}};
        if (random.uniform(0, 2) == 0) return others[random.next() % others.size()];
        const Stroke stroke = randomStroke(random, picture);
        return {[=](Editor& e) { e.prompt(stroke); }, stroke, true};
    }

    /// By OpenCV's components, which share no code with the editor's.
    static bool allTouch(const cv::Mat1b& changed, const Stroke& stroke) {
        cv::Mat1i parts;
        const int count = cv::connectedComponents(changed, parts);
        cv::Mat1b painted(changed.size(), 0);
        stroke.paint(painted, 255);
        for (int part = 1; part < count; ++part) {
            if (cv::countNonZero((parts == part) & painted) == 0) return false;
        }
        return true;
    }

    /// The newest stroke on each pixel decides.
    static bool obeysItsMarks(const AnnotatedObject& object, cv::Size size) {
        cv::Mat1b marks(size, kUnmarked);
        for (size_t index = 0; index < object.prompts.size(); ++index) {
            if (const Stroke* stroke = std::get_if<Stroke>(&object.prompts[index]))
                stroke->paint(marks, stroke->kind == Stroke::Kind::Erase ? kUnmarked : stroke->label);
        }
        return cv::countNonZero((marks != kUnmarked) & (marks != object.mask.pixels({{}, size}) / 255)) == 0;
    }

    static Editor reopened(const Editor& editor, const SolveSettings& settings) {
        Editor copy(decodeAnnotation("", encodeAnnotation(editor.annotation())), settings);
        copy.setSceneMode(editor.sceneMode());
        copy.chooseClass(editor.currentClass());
        if (!editor.paintsScene() && editor.current() != nullptr) copy.select(editor.current()->id);
        return copy;
    }

    /// A stroke that lies wholly against the mask, and is no click.
    static bool plainlyCorrects(const Stroke& stroke, const RunMask& mask, cv::Size size) {
        const RunMask pixels = stroke.pixels(size);
        return stroke.kind == Stroke::Kind::Mark && !stroke.isClick() &&
               (stroke.label == kObject ? pixels.within(mask) : pixels.without(mask)).empty();
    }

    void checkPrompt(const Annotation& before, const Editor& editor, const Move& move, bool accepted) {
        const Annotation after = editor.annotation();
        const int target = editor.paintsScene() || editor.current() == nullptr ? 0 : editor.current()->id;
        for (size_t index = 0; index < before.objects.size(); ++index) {
            const AnnotatedObject& old = before.objects[index];
            const AnnotatedObject& now = after.objects[index];
            if (old.inScene ? !editor.paintsScene() : old.id != target) {
                QVERIFY(now == old);
            } else if (move.stroke && !old.inScene && !old.mask.empty() &&
                       (accepted || plainlyCorrects(*move.stroke, old.mask, after.size))) {
                QVERIFY(allTouch(old.mask.pixels(editor.bounds()) != now.mask.pixels(editor.bounds()),
                                 *move.stroke));
                corrections_ += old.mask == now.mask ? 0 : 1;
            }
        }
        if (move.stroke && accepted && editor.paintsScene())
            QVERIFY(allTouch(classPlane(sceneOf(before)) != classPlane(sceneOf(after)), *move.stroke));
        for (const AnnotatedObject& object : after.objects) QVERIFY(obeysItsMarks(object, after.size));
    }

    static Annotation sceneOf(Annotation annotation) {
        std::erase_if(annotation.objects, [](const AnnotatedObject& object) { return !object.inScene; });
        return annotation;
    }

    void play(int seed, cv::Size size, const char* model, int moves) {
        const Picture picture = camouflaged(seed, size);
        const auto image = std::make_shared<Image>(picture.image);
        const SolveSettings settings{loadModel(model)};
        const Annotation blank{size, {{"a", "first"}, {"b", "second"}}};
        cv::RNG random = randomStream(7, seed);
        JobRunner runner(image);
        Editor editor(blank, settings);
        // It gets the same edits, but its solver lags behind, and sees drafts.
        Editor lagging(blank, settings);
        JobRunner lagRunner(image);
        std::set<int> accepted;
        for (int step = 0; step < moves && !QTest::currentTestFailed(); ++step) {
            if (random.uniform(0, 9) == 0) {
                lagging.finish(lagRunner);
                editor = reopened(editor, settings);
                lagging = reopened(lagging, settings);
                accepted.clear();
                for (const auto& object : editor.objects()) accepted.insert(object->id);
            }
            const Move move = randomMove(random, picture, editor);
            const Annotation before = editor.annotation();
            const bool onAccepted = std::ranges::any_of(editor.objects(), [&](const auto& one) {
                return accepted.contains(one->id) &&
                       (editor.paintsScene() ? one->inScene : one.get() == editor.current());
            });
            Editor stranger = reopened(editor, settings);
            move.act(editor);
            editor.finish(runner);
            std::erase_if(accepted, [&](int id) { return objectWithId(editor.objects(), id) == nullptr; });
            if (move.prompts) checkPrompt(before, editor, move, onAccepted);
            if (move.stroke && onAccepted) {
                JobRunner cold(image);
                move.act(stranger);
                stranger.finish(cold);
                QVERIFY(same(classPlane(stranger.annotation()), classPlane(editor.annotation())));
            }
            if (move.prompts && editor.annotation() != before) {
                const Annotation after = editor.annotation();
                editor.undo();
                QVERIFY(editor.annotation() == before);
                editor.redo();
                QVERIFY(editor.annotation() == after);
            }
            if (!move.stroke && !move.prompts && editor.current() != nullptr && !editor.current()->inScene &&
                random.uniform(0, 2) == 0) {
                for (Editor* one : {&editor, &lagging}) {
                    if (one == &lagging) move.act(lagging);
                    const int id = one->current()->id;
                    one->leave();
                    one->select(id);
                    accepted.insert(id);
                }
                continue;
            }
            follow(lagging, lagRunner, move, random);
        }
        lagging.finish(lagRunner);
        QVERIFY(lagging.annotation() == editor.annotation());
    }

    static void follow(Editor& editor, JobRunner& runner, const Move& move, cv::RNG& random) {
        const auto answerOne = [&] {
            if (const std::optional<Job> job = editor.nextJob())
                editor.apply(runner.run(*job, {.map = Request::Map::Live}));
        };
        if (move.stroke) {
            editor.drag(
                {Stroke{move.stroke->kind, move.stroke->label, move.stroke->size, {move.stroke->points[0]}}});
            if (random.uniform(0, 3) == 0) answerOne();
            editor.drag(*move.stroke);
        } else {
            move.act(editor);
        }
        editor.endGesture();
        if (random.uniform(0, 3) == 0) answerOne();
    }

    int corrections_ = 0;

private slots:
    void theRulesHoldAfterEveryEdit_data() {
        QTest::addColumn<int>("seed");
        const int seeds = std::max(qEnvironmentVariableIntValue("TAPCUT_SEEDS"), 12);
        for (int seed = 0; seed < seeds; ++seed) QTest::addRow("seed %d", seed) << seed;
    }

    void theRulesHoldAfterEveryEdit() {
        QFETCH(const int, seed);
        const bool large = seed % 12 == 5;  // Beyond the size that is cut in one step.
        play(seed, large ? cv::Size(960, 720) : cv::Size(120, 90), seed % 4 == 3 ? "grabcut" : "classic",
             large ? 14 : 40);
    }

    void theyHoldWithThePretrainedNetworkToo() {
        for (int seed = 0; seed < std::max(qEnvironmentVariableIntValue("TAPCUT_SEEDS") / 6, 2); ++seed)
            play(seed, {120, 90}, "default", 30);
    }

    void enoughOfThoseEditsWereCorrections() { TAPCUT_BELOW(20, corrections_); }

    void strokesThatWereSavedUnsolvedGiveTheSameMask() {
        const Picture picture = camouflaged(1, {120, 90});
        const SolveSettings settings{loadModel("classic")};
        JobRunner runner(std::make_shared<Image>(picture.image));
        Editor editor({{120, 90}}, settings);
        editor.prompt(picture.box);
        editor.finish(runner);
        editor.leave();
        editor.select(1);
        cv::RNG random(3);
        for (int stroke = 0; stroke < 5; ++stroke) editor.prompt(randomStroke(random, picture));
        QVERIFY(editor.annotation().objects[0].answered.has_value());
        Editor afterCrash = reopened(editor, settings);
        editor.finish(runner);
        afterCrash.finish(runner);
        QVERIFY(afterCrash.annotation() == editor.annotation());
    }
};

TAPCUT_SUITE(RandomEditsTest)
#include "random_edits_test.moc"
