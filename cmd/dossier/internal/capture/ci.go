package capture

import (
	"cmp"
	"encoding/json"
	"os"
	"strconv"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/internal/receipt"
)

// detectCI returns what the CI system says of this job, or nil.
func detectCI(env func(string) string) *receipt.CI {
	switch {
	case env("GITHUB_ACTIONS") == "true":
		ci := &receipt.CI{
			System:     "github",
			Run:        env("GITHUB_RUN_ID"),
			Attempt:    attemptNumber(env("GITHUB_RUN_ATTEMPT"), 0),
			Actor:      cmp.Or(env("GITHUB_TRIGGERING_ACTOR"), env("GITHUB_ACTOR")),
			HeadCommit: pullRequestHead(env("GITHUB_EVENT_PATH")),
		}
		if server, repository := env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY"); server != "" && repository != "" && ci.Run != "" {
			ci.URL = server + "/" + repository + "/actions/runs/" + ci.Run
		}
		return ci
	case env("GITLAB_CI") != "":
		return &receipt.CI{
			System:     "gitlab",
			Run:        env("CI_PIPELINE_ID"),
			Attempt:    attemptNumber(env("CI_JOB_RETRY_COUNT"), 1),
			Actor:      env("GITLAB_USER_LOGIN"),
			URL:        cmp.Or(env("CI_JOB_URL"), env("CI_PIPELINE_URL")),
			HeadCommit: env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
		}
	case env("BUILDKITE") == "true":
		ci := &receipt.CI{
			System:  "buildkite",
			Run:     cmp.Or(env("BUILDKITE_BUILD_ID"), env("BUILDKITE_BUILD_NUMBER")),
			Attempt: attemptNumber(env("BUILDKITE_RETRY_COUNT"), 1),
			URL:     env("BUILDKITE_BUILD_URL"),
		}
		if env("BUILDKITE_SOURCE") != "webhook" { // there the creator is whoever the head commit names
			ci.Actor = env("BUILDKITE_BUILD_CREATOR")
		}
		if request, commit := env("BUILDKITE_PULL_REQUEST"), env("BUILDKITE_COMMIT"); request != "" && request != "false" && commit != "HEAD" {
			ci.HeadCommit = commit
		}
		return ci
	case env("JENKINS_URL") != "" || env("JENKINS_HOME") != "" && env("BUILD_NUMBER") != "":
		// Jenkins numbers a repeated build anew, so it has no attempt to report.
		return &receipt.CI{
			System:     "jenkins",
			Run:        cmp.Or(env("BUILD_TAG"), env("BUILD_NUMBER"), env("BUILD_ID")),
			Actor:      env("BUILD_USER_ID"), // CHANGE_AUTHOR wrote the pull request, and need not have started the build
			URL:        env("BUILD_URL"),
			HeadCommit: env("ghprbActualCommit"),
		}
	}
	return nil
}

// jobCommit returns the commit that this job's pipeline runs on, or "".
func jobCommit(system string, env func(string) string) string {
	if system == "github" && env("GITHUB_EVENT_NAME") == "workflow_run" {
		return "" // GITHUB_SHA is then the head of the default branch, whatever the other workflow ran on
	}
	commit := env(map[string]string{"github": "GITHUB_SHA", "gitlab": "CI_COMMIT_SHA", "buildkite": "BUILDKITE_COMMIT", "jenkins": "GIT_COMMIT"}[system])
	if !checkout.IsObjectID(commit) {
		return ""
	}
	return commit
}

// attemptNumber counts from 1, and is 0 when the system does not say.
func attemptNumber(text string, offset int) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0
	}
	return n + offset
}

func pullRequestHead(eventFile string) string {
	var event struct {
		PullRequest struct {
			Head struct{ SHA string }
		} `json:"pull_request"`
	}
	data, err := os.ReadFile(eventFile)
	if err != nil || json.Unmarshal(data, &event) != nil {
		return ""
	}
	return event.PullRequest.Head.SHA
}
