// Package campaign reads campaign.yaml, which says what must be shown. docs/campaign.md has its keys.
package campaign

import "github.com/dossier/dossier/internal/campaign"

// Campaign is the content of campaign.yaml.
type Campaign = campaign.Campaign

// Gate is one independent body of evidence.
type Gate = campaign.Gate

// Parse reads and checks a campaign. An error gives the line, the cause and what to do.
func Parse(data []byte) (*Campaign, error) { return campaign.Parse(data) }
