// Files that release 0.2.0 stored, beside what it made of them. The models were trained on generated
// pictures, and three-classes keeps only its first trees.
#include "core/edit/labelling.h"
#include "core/io/datasets/annotation_file.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/models/named_models.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class ReleasedTest : public QObject {
    Q_OBJECT

    const Path released_ = Path(TAPCUT_FIXTURES) / "released-0.2.0";

private slots:
    void annotationsOpenWhole() {
        const Dataset stored = opened(released_ / "annotated");
        Problems problems;
        const Dataset exported({.source = released_ / "objects.json", .images = released_ / "annotated"}, {},
                               problems);
        QCOMPARE(stored.size(), 5);
        int objects = 0;
        for (int index = 0; index < stored.size(); ++index) {
            Annotation annotation = stored.read(index).annotation;
            QVERIFY(decodeAnnotation("", encodeAnnotation(annotation)) == annotation);
            std::erase_if(annotation.objects,
                          [](const AnnotatedObject& object) { return object.classId == kBackgroundClass; });
            const Annotation wanted = exported.catalog().entries[index].annotate(annotation.size, {});
            QCOMPARE(annotation.objects.size(), wanted.objects.size());
            for (size_t place = 0; const AnnotatedObject& object : annotation.objects) {
                QVERIFY(object.mask == wanted.objects[place++].mask && object.prompts.guideASolver());
                ++objects;
            }
        }
        QCOMPARE(objects, 6);
        QVERIFY(stored.read(0).annotation.done);
    }

    void modelsGiveTheMasksThatTheyGave() {
        const cv::Mat3b image = readImage(released_ / "picture.png");
        for (const std::string name : {"paper", "tuned", "three-classes"}) {
            const Path file = released_ / (name + ".tapcut-model");
            const Model saved = decodeModel("", encodeModel(decodeModel(file, readFile(file))));
            for (const std::shared_ptr<const Model>& model : {loadModel(file), completed(saved)}) {
                const Prompts prompts = model->automatic ? Prompts() : Prompts{cv::Rect(30, 30, 62, 52)};
                const cv::Mat1b labels = labelImage(image, {model}, {{prompts}}).labels;
                const cv::Mat1b wanted = readPlane(released_ / (name + ".png"));
                TAPCUT_BELOW(cv::countNonZero(labels != (model->automatic ? wanted : wanted / 255)), 12);
            }
        }
    }
};

TAPCUT_SUITE(ReleasedTest)
#include "released_test.moc"
