package selection

import (
	"strings"
	"testing"
)

func TestInEnvironment(t *testing.T) {
	for variable, want := range map[string]string{
		"GOFLAGS=-mod=mod -run=Sum -ldflags=-X=main.key=private -failfast": "GOFLAGS=-run=Sum -failfast",
		"PYTEST_ADDOPTS=-q -k sum --password private":                      "PYTEST_ADDOPTS=-k sum",
		"TESTFLAGS=-skip Slow":                                             "TESTFLAGS=-skip Slow",
		"GTEST_FILTER=Cart.*":                                              "GTEST_FILTER=Cart.*",
		"GTEST_FAIL_FAST=1":                                                "GTEST_FAIL_FAST=1",
		"GTEST_FAIL_FAST=0":                                                "",
		"GTEST_COLOR=1":                                                    "",
		"GOFLAGS=-mod=vendor":                                              "",
		"GOFLAGS=":                                                         "",
		"CURL_OPTS=-k private":                                             "",
	} {
		if got := strings.Join(InEnvironment([]string{variable}), "\n"); got != want {
			t.Errorf("%s gives %q", variable, got)
		}
	}
}
