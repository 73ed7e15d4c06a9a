#include "core/edit/rules.h"

#include <opencv2/imgproc.hpp>

namespace tapcut {
namespace {

// A stroke of which less than this contradicts the mask describes the object, and does not correct it.
constexpr double kCorrectingShare = 0.3;
// Of the union of two regions. Boxes round neighbours share less, and two attempts at one object more.
constexpr double kSameRegionShare = 0.35;
// The same for a region and the bounds of a mask from elsewhere, so that one round a part is another object.
constexpr double kSameMaskShare = 0.75;

bool isClick(const Prompt& prompt) {
    const Stroke* stroke = std::get_if<Stroke>(&prompt);
    return stroke != nullptr && stroke->isClick();
}

bool isErasure(const Prompt& prompt) {
    const Stroke* stroke = std::get_if<Stroke>(&prompt);
    return stroke != nullptr && stroke->kind == Stroke::Kind::Erase;
}

Scope scopeInObject(const Job& job) {
    const AnnotatedObject& object = job.object();
    const Prompts& prompts = object.prompts;
    if (object.mask.empty()) return Scope::All;
    if (job.accepted || job.corrected) return Scope::Connected;
    if (isErasure(prompts.back())) return Scope::All;
    size_t earlierClicks = 0;
    for (size_t index = 0; index + 1 < prompts.size(); ++index)
        earlierClicks += isClick(prompts[index]) ? 1 : 0;
    // Every stroke begins as a click, so a draft must not count as one.
    if (isClick(prompts.back()) && !job.draft && earlierClicks + 1 == prompts.size()) return Scope::OneWay;
    if (earlierClicks > 0) return Scope::Connected;
    const Marks wish = wishOf(prompts, job.size);
    const int64_t contradicting =
        wish.object.without(object.mask).area() + wish.background.within(object.mask).area();
    const bool describes =
        static_cast<double>(contradicting) < kCorrectingShare * static_cast<double>(wish.all().area());
    return describes ? Scope::All : Scope::Connected;
}

bool mayChangeWholeScene(const Job& job) {
    const auto wouldVanish = [](const auto& one) {
        return one->inScene && one->classId != kBackgroundClass && !one->prompts.guideASolver();
    };
    if (job.accepted || (std::ranges::any_of(job.objects, wouldVanish) &&
                         !sceneIsAutomatic(job.objects, job.classes, *job.settings.model)))
        return false;
    const Prompts& prompts = job.object().prompts;
    return isErasure(prompts.back()) || (isClick(prompts.back()) && !job.draft) ||
           !prompts.first(prompts.size() - 1).guideASolver();
}

/// The pixels of the object's region, or else of its first mark.
RunMask footingOf(const Prompts& prompts, cv::Size image) {
    if (prompts.kind() == PromptKind::Box) return RunMask(*prompts.find<BoundingBox>() & cv::Rect({}, image));
    if (const cv::Rect frame = prompts.outlineBounds(image); !frame.empty())
        return RunMask(prompts.outline(frame, frame.size()), frame.tl());
    for (size_t index = 0; index < prompts.size(); ++index) {
        if (RunMask marked = Prompts{prompts[index]}.ink(image).marks.object; !marked.empty()) return marked;
    }
    return {};
}

std::vector<RunMask> neighboursOf(const Job& job) {
    std::vector<RunMask> masks;
    for (const auto& other : job.objects) {
        if (other->id != job.target && !other->inScene && !other->hidden && other->classId != kIgnoredClass)
            masks.push_back(other->mask);
    }
    return masks;
}

RunMask rimOf(const RunMask& mask) {
    cv::Mat1b inner;
    cv::erode(mask.pixels(mask.bounds()), inner, cv::Mat(), {-1, -1}, 3, cv::BORDER_CONSTANT, 0);
    return mask.without(RunMask(inner, mask.bounds().tl()));
}

}  // namespace

Scope scopeOf(const Job& job) {
    if (job.kind != Job::Kind::Newest) return job.kind == Job::Kind::Afresh ? Scope::All : Scope::Connected;
    if (!job.object().inScene) return scopeInObject(job);
    return mayChangeWholeScene(job) ? Scope::All : Scope::Connected;
}

RunMask coveringPixels(const Job& job) {
    return unionOf(neighboursOf(job));
}

Surroundings surroundingsOf(const Job& job) {
    std::vector<RunMask> masks = neighboursOf(job);
    if (masks.empty()) return {};
    const AnnotatedObject& object = job.object();
    const RunMask footing = footingOf(object.prompts, job.size);
    const RunMask marked = object.prompts.ink(job.size).marks.object;
    RunMask host;
    std::erase_if(masks, [&](const RunMask& mask) {
        const bool hosts = mask.within(footing).area() > footing.area() / 2;
        if (hosts && marked.without(mask).empty()) host = mask;
        return hosts;
    });
    Surroundings result{.barred = unionOf(masks).without(marked)};
    if (job.accepted)
        result.covered = object.mask.within(result.barred)
                             .within(RunMask(object.prompts.box(job.size).value_or(cv::Rect({}, job.size))));
    if (!host.empty() && object.prompts.kind() == PromptKind::Marks) {
        result.barred = result.barred.united(RunMask(cv::Rect({}, job.size)).without(host));
        result.rim = rimOf(host).without(marked);
    }
    return result;
}

Marks wishOf(const Prompts& prompts, cv::Size image) {
    if (const Marks* marks = std::get_if<Marks>(&prompts.back())) return *marks;
    const Stroke* stroke = std::get_if<Stroke>(&prompts.back());
    if (stroke == nullptr) return {};
    const RunMask pixels = stroke->pixels(image);
    if (stroke->kind != Stroke::Kind::Erase)
        return stroke->label == kObject ? Marks{pixels, {}} : Marks{{}, pixels};
    const Ink before = prompts.first(prompts.size() - 1).ink(image);
    return {before.marks.background.united(before.fixes.background).within(pixels),
            before.marks.object.united(before.fixes.object).within(pixels)};
}

Correction correctionOf(const Job& job, Scope scope, const RunMask& barred) {
    const AnnotatedObject& object = job.object();
    const Ink ink = object.prompts.ink(job.size);
    Marks wish = job.kind == Job::Kind::Explain ? Marks() : wishOf(object.prompts, job.size);
    const bool anywhere = scope == Scope::OneWay;
    // A first click beside the object has nothing to remove. It shows what the background is, which lets the
    // object grow.
    if (anywhere && wish.background == ink.marks.background && wish.background.within(object.mask).empty())
        wish = {ink.marks.object, {}};
    return {object.mask,      wish.object, wish.background, barred.united(ink.fixes.background),
            ink.fixes.object, anywhere};
}

bool isDrawnRound(const AnnotatedObject& object, const Prompt& region, cv::Size image) {
    const auto extentOf = [&](const Prompts& prompts) {
        return prompts.box(image).value_or(cv::Rect()) | prompts.outlineBounds(image);
    };
    const cv::Rect drawn = extentOf({region});
    // The prompts decide where they can, because the mask may not have caught up with them.
    if (object.prompts.kind() == PromptKind::Marks && object.prompts.guideASolver()) {
        const RunMask marked = object.prompts.ink(image).marks.object;
        return 2 * marked.within(RunMask(drawn)).area() >= marked.area();
    }
    const bool drawnByHand =
        object.prompts.find<BoundingBox>() != nullptr || object.prompts.find<Vertices>() != nullptr;
    const cv::Rect own = object.prompts.guideASolver() ? extentOf(object.prompts) : object.mask.bounds();
    const double shared = (own & drawn).area();
    return own.empty() ||
           shared >= (drawnByHand ? kSameRegionShare : kSameMaskShare) * (own.area() - shared + drawn.area());
}

bool sceneIsAutomatic(const Objects& objects, const Classes& classes, const Model& model) {
    return model.automatic && std::ranges::all_of(objects, [&](const auto& one) {
               const std::vector<std::string>& known = model.automatic->classes;
               return !one->inScene || one->classId == kBackgroundClass ||
                      std::count(known.begin() + 1, known.end(), classOf(one->classId, classes).name) > 0;
           });
}

bool needsNoSolver(const Job& job) {
    const AnnotatedObject& object = job.object();
    const Stroke* stroke =
        job.kind == Job::Kind::Newest ? std::get_if<Stroke>(&object.prompts.back()) : nullptr;
    return stroke != nullptr &&
           (stroke->kind == Stroke::Kind::Fix || (!object.inScene && !object.prompts.guideASolver()));
}

Answer literalAnswer(const Job& job) {
    const AnnotatedObject& object = job.object();
    const Marks wish = object.prompts.empty() ? Marks() : wishOf(object.prompts, job.size);
    Answer answer = emptyAnswer(job);
    answer.provisional = false;
    answer.masks[object.id] = wish.imposedOn(object.mask);
    for (const auto& other : job.objects) {
        if (object.inScene && other->inScene && other->id != object.id)
            answer.masks[other->id] = other->mask.without(wish.object);
    }
    return answer;
}

}  // namespace tapcut
